import { type FrameLocator, type Locator, type Page } from '@playwright/test';

type Role = Parameters<Page['getByRole']>[0];

/**
 * What a person would call by these words, within the rows or sections that say those. A final * stands for any rest.
 * One in a dialog comes first, then one in the form being filled. Plain text counts only where no control has the words.
 */
export function control(page: Page | FrameLocator, words: string, how: { kind?: string, role?: Role, within?: string[] } = {}): Locator {
  const { kind, role, within = [] } = how;
  const fields: Role[] = ['textbox', 'searchbox', 'combobox', 'listbox', 'spinbutton', 'slider'];
  const boxes: Role[] = ['checkbox', 'radio', 'switch', 'menuitemcheckbox', 'menuitemradio'];
  const isField = kind === 'field' || kind === 'list';
  const roles: Role[] = role ? [role] : isField ? fields : kind === 'box' ? boxes :
    ['button', 'link', 'menuitem', 'tab', 'option', 'treeitem', ...boxes, ...fields];
  const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/ /g, '\\s*');
  const marks = '[^\\w\\u00c0-\\u1fff\\u2c00-\\ud7ff]*';
  const named = (text: string) => new RegExp(text ? `^${marks}${literal(text.replace(/\*$/, ''))}${text.endsWith('*') ? '' : `${marks}$`}` : '^', 'i');
  const byName = (text: string) => roles.map(each => page.getByRole(each, { name: named(text) }))
    .concat(role ? [] : page.getByPlaceholder(named(text)).filter({ visible: true })).reduce((all, one) => all.or(one));
  const html = page.locator('html');
  const firstOf = (...ranks: Locator[]) => ranks
    .map((rank, i) => ranks.slice(0, i).reduce((root, better) => root.filter({ hasNot: better }), html).locator(rank))
    .reduce((all, one) => all.or(one));

  const text = page.getByText(named(words)).filter({ visible: true });
  const beside = text.locator('xpath=following::*[self::input[not(@type="hidden")] or self::select or self::textarea][1]');
  const others = role ? [] : [page.getByLabel(named(words)).filter(kind === 'upload' ? {} : { visible: true }), isField ? beside : text];
  if (within.length) {
    const rows = page.locator('tr, li, article, [role=row], [role=listitem]');
    const scope = within.map(place => {
      const says = { has: page.getByText(new RegExp(`(^|\\W)${literal(place)}(\\W|$)`, 'i')) };
      const section = page.locator('form, fieldset, section, dialog, div').filter(says).filter({ has: byName(words), hasNot: rows });
      return rows.filter(says).filter({ hasNot: rows.filter(says) }).or(section.last());
    }).reduceRight((outer, inner) => outer.locator(inner));
    return firstOf(byName([words, ...within].join(' in ')), ...[byName(words), ...others].map(match => scope.locator(match)));
  }
  const preferred = kind === 'all' ? [] : ['dialog[open], [role=dialog], [role=alertdialog]', 'form:focus-within'];
  return firstOf(...preferred.map(scope => page.locator(scope).locator(byName(words))), byName(words), ...others);
}
