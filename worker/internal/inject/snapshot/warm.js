// A new renderer spends tens of milliseconds on its first fonts, layout and scripts.
import { snapshot } from './snapshot.js';

/** Does all of that once in a spare session's blank page, which nobody has seen, and leaves it blank. */
export function warmUp() {
  const { body } = document;
  body.innerHTML = `<h1>a</h1><p><a href=#>a</a> <b>a</b></p><ul><li>a</ul><table><tr><td>a<td><button>a</button></table>
    <form><label>a <input></label><label><input type=checkbox>a</label><select><option>a</select></form>`;
  snapshot({ budget: { bytes: 1000, chars: 1000, controls: 10 } });
  body.replaceChildren();
}
