package inspect

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/css"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/worker/internal/sourcemap"
)

// By default Vite's dev server gives no map for styles, and the lines that it serves are not the file's: imports are inlined,
// and a component's block stands alone. But it hands out any file of the project as written, so a rule is looked for there.

const (
	// maxSourceFiles bounds the files that one inspection asks for.
	maxSourceFiles = 30
	// maxSelectorBytes bounds a selector that is looked for.
	maxSelectorBytes = 2000
)

// source returns a file as it was written, or "".
func (in *inspector) source(ctx context.Context, file string) string {
	text, known := in.sources[file]
	if known || len(in.sources) >= maxSourceFiles {
		return text
	}
	address := in.origin + (&url.URL{Path: "/@fs/" + strings.TrimPrefix(file, "/"), RawQuery: "raw"}).String()
	if quoted, ok := strings.CutPrefix(in.mapper.Text(ctx, address), "export default "); ok {
		_ = json.NewDecoder(strings.NewReader(quoted)).Decode(&text)
	}
	in.sources[file] = text
	return text
}

// moduleOf returns the address from which the page has last loaded a file of the project, or "".
func (in *inspector) moduleOf(file string) (address string) {
	longest := 0
	for _, e := range in.doc.Frame.Tab().Browser().Journal.Exchanges(0).Entries {
		u, err := url.Parse(e.URL)
		if err != nil || e.Type != "script" || !strings.HasPrefix(e.URL, in.origin+"/") || len(u.Path) < longest {
			continue
		}
		if root, ok := strings.CutSuffix(file, u.Path); ok && root != "" {
			address, longest, in.root = e.URL, len(u.Path), root+"/"
		} else if u.Path == "/@fs"+file {
			return e.URL
		}
	}
	return address
}

// place is a line of a file, or with 0 the file. A path in the project is given from its folder.
func (in *inspector) place(file string, line int) string {
	if in.root == "" {
		in.moduleOf(file)
	}
	return sourcemap.Position{URL: strings.TrimPrefix(file, in.root), Line: line, Mapped: true}.Place()
}

// inViteModule corrects the line that React 18 has for an element. It counts the lines that Vite's plugin has put before
// the file's own, so the place where the served module states it is led back through the module's map.
func (in *inspector) inViteModule(ctx context.Context, file string, line int) string {
	address := in.moduleOf(file)
	if address == "" {
		return in.place(file, line)
	}
	code := in.mapper.Text(ctx, address)
	at := strings.Index(code, fmt.Sprintf("lineNumber: %d,", line))
	if at < 0 {
		return in.place(file, line)
	}
	stated := sourcemap.Position{URL: address, Line: lineAt(code, at), Column: at - strings.LastIndex(code[:at], "\n")}
	if mapped := in.mapper.Position(ctx, stated); mapped.Mapped {
		return in.place(file, mapped.Line)
	}
	return in.place(file, 0)
}

func lineAt(text string, offset int) int { return strings.Count(text[:offset], "\n") + 1 }

// withoutScopes undoes what Vue, Svelte and CSS modules add to a selector.
func withoutScopes(text string) string {
	text = regexp.MustCompile(`\[data-v-\w+\]|:where\(\.s(velte)?-[\w-]+\)|\.svelte-\w+|\.s-[\w-]{12}`).ReplaceAllString(text, "")
	return regexp.MustCompile(`\._([\w-]+)_\w{5}_\d+`).ReplaceAllString(text, ".$1")
}

// withoutComments keeps every line where it is.
func withoutComments(text string) string {
	return regexp.MustCompile(`(?s)/\*.*?\*/`).ReplaceAllStringFunc(text, func(comment string) string {
		return strings.Repeat("\n", strings.Count(comment, "\n"))
	})
}

// linesOfRules returns the lines on which rules start that have just this list of selectors.
func linesOfRules(text, selectors string) (lines []int) {
	bare := func(s string) string {
		return strings.NewReplacer(`"`, "", `'`, "", "::", ":").Replace(strings.Join(strings.Fields(s), ""))
	}
	text, selectors = withoutComments(text), bare(selectors)
	for _, at := range regexp.MustCompile(`(?:<style[^>]*>)?(?:\s|//.*)*([^{};]*)\{`).FindAllStringSubmatchIndex(styleBlocks(text), -1) {
		if bare(text[at[2]:at[3]]) == selectors {
			lines = append(lines, lineAt(text, at[2]))
		}
	}
	return lines
}

// styleBlocks blanks out all of a component's file that comes before its styles.
func styleBlocks(text string) string {
	start := max(0, strings.Index(text, "<style"))
	return strings.Repeat(";", start) + text[start:]
}

// placesOfRules looks in a file and, first, in those that it imports.
func (in *inspector) placesOfRules(ctx context.Context, file, selectors string, visited map[string]bool) (places []string) {
	if visited[file] {
		return nil
	}
	visited[file] = true
	text := in.source(ctx, file)
	imports := regexp.MustCompile(`@import\s+(?:url\()?["']([^"':]+\.\w+)["']`)
	for _, imported := range imports.FindAllStringSubmatch(withoutComments(text), -1) {
		places = append(places, in.placesOfRules(ctx, path.Join(path.Dir(file), imported[1]), selectors, visited)...)
	}
	for _, line := range linesOfRules(text, selectors) {
		places = append(places, in.place(file, line))
	}
	return places
}

// inViteSheet finds the rule that starts on a line of what Vite made of a file. It gives no line that is not certain.
func (in *inspector) inViteSheet(ctx context.Context, file string, r *rule, line int) string {
	served, err := cdp.Call(ctx, in.doc.Session, css.GetStyleSheetText, css.GetStyleSheetTextParams{StyleSheetID: r.Sheet})
	if err != nil || len(r.Selectors.Text) > maxSelectorBytes {
		return in.place(file, 0)
	}
	in.moduleOf(file)
	selectors := withoutScopes(r.Selectors.Text)
	twins, places := linesOfRules(withoutScopes(served.Text), selectors), in.placesOfRules(ctx, file, selectors, map[string]bool{})
	if nth := slices.Index(twins, line); nth >= 0 && len(places) == len(twins) {
		return places[nth]
	}
	return in.place(file, 0)
}

// lineOfTag returns the line of the only tag of that name in a template that fits the marks and words best, or 0.
func lineOfTag(template, tag string, marks []string, words string) int {
	name := strings.Join(strings.Split(regexp.QuoteMeta(strings.ReplaceAll(tag, "-", "")), ""), "-?")
	opening, err := regexp.Compile(`(?i)<` + name + `((?:\s(?:"[^"]*"|'[^']*'|[^>"'])*)?)/?>([^<]*)`)
	if err != nil {
		return 0
	}
	line, best := 0, -1
	for _, at := range opening.FindAllStringSubmatchIndex(template, -1) {
		score := 0
		for _, mark := range strings.FieldsFunc(template[at[2]:at[3]], func(r rune) bool { return strings.ContainsRune("\"' \t\n=", r) }) {
			if slices.Contains(marks, mark) {
				score++
			}
		}
		if words != "" && strings.TrimSpace(template[at[4]:at[5]]) == words {
			score += len(marks) + 1
		}
		if score > best {
			line, best = lineAt(template, at[0]), score
		} else if score == best {
			line = 0
		}
	}
	return line
}
