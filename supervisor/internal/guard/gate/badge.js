// Tells the user of an attached browser which tabs are being driven. It is a style, not an element,
// so no snapshot, selector or click meets it, and no framework finds a stranger in its tree.
(/** @param {boolean} shown */ shown => {
  if (window !== top) return;
  const world = /** @type {{badge?: CSSStyleSheet}} */ (globalThis);
  world.badge ??= new CSSStyleSheet();
  world.badge.replaceSync(shown ? `@media screen { :root::after {
    all: initial; content: "Tabrein"; position: fixed; right: 8px; bottom: 8px; z-index: 2147483647; pointer-events: none;
    padding: 2px 8px; border-radius: 9px; background: #1f6feb; color: #fff; font: 600 11px/14px system-ui, sans-serif;
  } }` : '');
  if (!document.adoptedStyleSheets.includes(world.badge)) document.adoptedStyleSheets.push(world.badge);
})
