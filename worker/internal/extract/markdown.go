package extract

import (
	"context"
	"fmt"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
)

// markdown converts the plain HTML that the page script built.
func (e *Extractor) markdown(ctx context.Context, markup string) (string, error) {
	root, err := html.Parse(strings.NewReader(markup))
	if err == nil {
		err = fillSpans(root)
	}
	if err != nil {
		return "", errNoMarkdown(err)
	}
	putBack, err := e.setSecretsAside(ctx, root)
	if err != nil {
		return "", err
	}
	out, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false),
			commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip)),
		strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
			table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal), table.WithHeaderPromotion(true)),
	)).ConvertNode(root, converter.WithContext(ctx))
	if err != nil {
		return "", errNoMarkdown(err)
	}
	return putBack.Replace(string(out)), nil
}

func errNoMarkdown(cause error) error {
	return fault.Errorf(fault.ExtractionLimit, "The page cannot be written as Markdown: %v.", cause).
		WithHint("Give a selector, or use the kind text.")
}

// setSecretsAside swaps each secret for a token. Markdown's escapes and emphasis would change it
// beyond the supervisor's recognition, so it is put back afterwards in one plain piece.
func (e *Extractor) setSecretsAside(ctx context.Context, root *html.Node) (*strings.Replacer, error) {
	var pieces []*string
	var joined strings.Builder
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			pieces = append(pieces, &node.Data)
		}
		if node.Type == html.ElementNode && node.Data == "img" && len(node.Attr) > 0 {
			pieces = append(pieces, &node.Attr[0].Val) // its alt
		}
	}
	for _, piece := range pieces {
		joined.WriteString(*piece)
	}
	text := joined.String()
	secrets, err := e.secretsIn(ctx, text)
	var swaps []string
	start := 0
	for _, piece := range pieces {
		at, end := start, start+len(*piece)
		var kept strings.Builder
		for len(secrets) > 0 && secrets[0][0] < end {
			from, to := secrets[0][0], secrets[0][1]
			if from >= at {
				// The page script drops this character from text, so no page can forge a token.
				token := fmt.Sprintf("\u2063%d\u2063", len(swaps))
				swaps = append(swaps, token, text[from:to])
				kept.WriteString(text[at:from] + token)
			}
			if at = min(to, end); to > end {
				break
			}
			secrets = secrets[1:]
		}
		*piece, start = kept.String()+text[at:end], end
	}
	return strings.NewReplacer(swaps...), err
}

// secretsIn returns the byte ranges that the supervisor will redact.
func (e *Extractor) secretsIn(ctx context.Context, text string) ([][2]int, error) {
	found, _, err := protocol.Call(ctx, e.host, protocol.HostLocateSecrets, []string{text})
	if err != nil {
		return nil, err
	}
	return found[0], nil
}
