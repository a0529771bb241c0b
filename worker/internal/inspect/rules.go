package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/sourcemap"
)

const (
	// maxTextChars bounds a selector, a condition and a value; maxDeclarations, what is shown of one rule.
	maxTextChars    = 200
	maxDeclarations = 30
)

// rules writes declarations under their rules.
func (in *inspector) rules(ctx context.Context, declarations []declaration, inherited bool) (out []protocol.CSSRule) {
	for _, group := range byRule(declarations) {
		r := group[0].rule
		outer := slices.Clone(r.Nesting)
		slices.Reverse(outer)
		shown := protocol.CSSRule{
			Selector:   cut.Chars(strings.Join(append(outer, r.selector), " » "), maxTextChars),
			Conditions: cut.Chars(r.conditions(), maxTextChars), Source: in.sourceOf(ctx, r), Inherited: inherited,
		}
		for _, d := range slices.Backward(group[:min(len(group), maxDeclarations)]) {
			text := d.Name + ": " + d.Value
			if d.Important && !strings.HasSuffix(text, "important") {
				text += " !important"
			}
			shown.Declarations = append(shown.Declarations, cut.Chars(text, maxTextChars))
		}
		if len(group) > maxDeclarations {
			shown.Declarations = append(shown.Declarations, "…")
		}
		out = append(out, shown)
	}
	return out
}

func (r *rule) conditions() string {
	var words []string
	for i, list := range [][]atRule{r.Layers, r.Media, r.Containers} {
		for _, at := range list {
			words = append(words, []string{"@layer", "@media", "@container"}[i], at.Text)
		}
	}
	return strings.Join(words, " ")
}

// sourceOf is the file and line in which a rule was written, as far as they can be known.
func (in *inspector) sourceOf(ctx context.Context, r *rule) string {
	sheet := in.sheets[r.Sheet]
	if r.Origin == originBrowser {
		return "the browser's default"
	}
	if sheet == nil {
		return ""
	}
	start := r.Style.Range
	if len(r.Selectors.Selectors) > 0 {
		start = cmp.Or(r.Selectors.Selectors[0].Range, start)
	}
	at := sourcemap.Position{URL: cmp.Or(sheet.SourceURL, in.doc.Frame.URL())}
	if start != nil {
		at.Line, at.Column = int(start.StartLine)+1, int(start.StartColumn)+1
	}
	if mapped := in.mapper.InSheet(ctx, at, sheet.SourceMapURL); mapped.Mapped {
		return mapped.Place()
	}
	if file := in.viteFileOf(ctx, sheet); file != "" {
		return in.inViteSheet(ctx, file, r, at.Line)
	}
	// A style element in the document's own markup cannot start before its tag.
	isScripted := sheet.IsConstructed || sheet.IsInline && sheet.StartLine+sheet.StartColumn == 0
	if sheet.SourceURL == "" || isScripted && !sheet.HasSourceURL {
		return "a sheet that a script made"
	}
	if at.Line > 0 && sheet.IsInline && !sheet.HasSourceURL {
		at.Line += int(sheet.StartLine)
	}
	// The column matters only in a sheet of few, long lines.
	if at.Column < maxTextChars {
		at.Column = 0
	}
	at.URL, _, _ = strings.Cut(at.URL, "?")
	return at.Within(in.origin).Place()
}

// viteFileOf returns the file that Vite's dev server has made a style element of, or "".
func (in *inspector) viteFileOf(ctx context.Context, sheet *css.StyleSheetHeader) string {
	if sheet.OwnerNode == 0 || sheet.SourceURL != "" {
		return ""
	}
	owner, err := cdp.Call(ctx, in.doc.Session, dom.DescribeNode, dom.DescribeNodeParams{BackendNodeID: sheet.OwnerNode})
	if err != nil || owner.Node == nil {
		return ""
	}
	for pair := range slices.Chunk(owner.Node.Attributes, 2) {
		if len(pair) == 2 && pair[0] == "data-vite-dev-id" {
			file, _, _ := strings.Cut(pair[1], "?")
			return file
		}
	}
	return ""
}
