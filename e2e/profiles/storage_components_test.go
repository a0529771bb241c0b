//go:build components

package profiles_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// playwrightScript loads one state file and reports at /who, then signs in afresh and saves another.
const playwrightScript = `
const [executablePath, url, ours, theirs] = process.argv.slice(1);
const browser = await (await import('playwright-core')).chromium.launch({executablePath, chromiumSandbox: process.getuid() !== 0});
const visit = async (options, path, word) => {
  const context = await browser.newContext(options), page = await context.newPage();
  await page.goto(url + path);
  await page.getByText(word).waitFor();
  return context;
};
await visit({storageState: ours}, '/who', 'recalled');
await (await visit({}, '/in', 'stored')).storageState({path: theirs, indexedDB: true});
await browser.close();`

func TestComponentPlaywrightAndTabreinLoadEachOthersStateFiles(t *testing.T) {
	t.Parallel()
	s, c := newAccountSite(t), StartJSON(t)
	openUntil(c, "stored", Obj{"url": s.URL + "/in"})
	ours, theirs := c.Must("tab_state", Obj{}).At("storage_state").(string), filepath.Join(c.Dir, "theirs.json")

	node := exec.CommandContext(t.Context(), "node", "--input-type=module", "--eval", playwrightScript, c.BrowserPath(), s.URL, ours, theirs)
	node.Dir = "../components/testdata"
	if out, err := node.CombinedOutput(); err != nil {
		t.Fatalf("Playwright (`make test-components` installs it): %v\n%s", err, out)
	}

	s.Saw(allRecalled)
	recalls(c, s, allRecalled, Obj{"storage_state": theirs})
}
