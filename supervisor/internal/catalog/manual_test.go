package catalog_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/front/task"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

var rewriteManual = flag.Bool("rewrite-manual", false, "bring docs/tools.md up to date")

const (
	manualDir   = "../../../docs"
	manualBegin = "<!-- `make generate` writes what follows from the tools' definitions. -->\n"
	manualEnd   = "<!-- End of what `make generate` writes. -->\n"
)

func TestManualIsUpToDate(t *testing.T) {
	path := filepath.Join(manualDir, "tools.md")
	page, err := os.ReadFile(path)
	before, rest, _ := strings.Cut(string(page), manualBegin)
	have, after, found := strings.Cut(rest, manualEnd)
	if !found {
		t.Fatalf("docs/tools.md lacks its two markers (%v)", err)
	}
	switch want := (&manual{t: t}).of(task.AllTools()); {
	case *rewriteManual && !t.Failed():
		if err := os.WriteFile(path, []byte(before+manualBegin+want+manualEnd+after), 0o644); err != nil {
			t.Fatal(err)
		}
	case have != want:
		t.Error("docs/tools.md differs from the tools' definitions. Run `make generate`.")
	}
}

// manual writes the reference of the tools.
type manual struct {
	strings.Builder
	t *testing.T
	// objects are the structs that arguments have referred to.
	objects []reflect.Type
}

func (m *manual) of(all []tools.Definition) string {
	m.WriteString("\n| Tool | Core | Annotation | Does |\n| --- | --- | --- | --- |\n")
	for _, tool := range all {
		gist, _, _ := strings.Cut(tool.Summary, ". ")
		m.row(fmt.Sprintf("[`%s`](#%[1]s)", tool.Name), when(tool.Core, "•"),
			when(tool.Effect == tools.Reads, "read-only")+when(!tool.Looks(), "destructive"),
			escapeMarkdown(strings.TrimSuffix(gist, ".")+"."))
	}
	m.WriteString("\n## Arguments\n\nEach description is the one that a model is given. " +
		"An argument marked † is accepted, but left out of the tool list to save tokens.\n")
	for _, d := range all {
		fmt.Fprintf(m, "\n### %s\n\n%s\n", d.Name, escapeMarkdown(d.Summary))
		m.arguments(d.Args)
		var links []string
		for _, place := range d.See {
			links = append(links, m.link(place))
		}
		m.WriteString(when(links != nil, "\nSee "+strings.Join(links, "; ")+".\n"))
	}
	// Describing one object may add another.
	for i := 0; i < len(m.objects); i++ {
		fmt.Fprintf(m, "\n### %s object\n", m.objects[i].Name())
		m.arguments(m.objects[i])
	}
	return m.String() + "\n"
}

func (m *manual) row(cells ...string) {
	for _, cell := range cells {
		m.WriteString("| " + when(cell != "", cell+" "))
	}
	m.WriteString("|\n")
}

func (m *manual) arguments(of reflect.Type) {
	arguments := slices.DeleteFunc(schema.Arguments(of), func(a schema.Argument) bool { return a.Name == "session_id" })
	m.WriteString(when(len(arguments) > 0, "\n| Name | Type | Values | Note |\n| --- | --- | --- | --- |\n"))
	for _, a := range arguments {
		kind := a.Type + when(a.ItemType != "", " of "+a.ItemType)
		if a.Object != nil {
			kind = when(a.ItemType != "", "array of ") + fmt.Sprintf("[%s](#%s)", a.Object.Name(), anchor(a.Object.Name()+" object"))
			if !slices.Contains(m.objects, a.Object) {
				m.objects = append(m.objects, a.Object)
			}
		}
		m.row("`"+a.Name+"`"+when(a.Hidden, " †"), kind+when(a.Required, ", required"), allowedValues(a), escapeMarkdown(a.Doc))
	}
}

// link gives a link the title of the heading that it leads to, which must exist.
func (m *manual) link(place string) string {
	name, section, _ := strings.Cut(place, "#")
	page, err := os.ReadFile(filepath.Join(manualDir, name+when(name == "", "tools.md")))
	for line := range strings.Lines(string(page)) {
		title := strings.TrimSpace(strings.TrimLeft(line, "#"))
		if strings.HasPrefix(line, "#") && (section == "" || anchor(title) == section) {
			return fmt.Sprintf("[%s](%s)", title, place)
		}
	}
	m.t.Errorf("docs/%s does not exist (%v)", place, err)
	return ""
}

func anchor(title string) string {
	return strings.NewReplacer(" ", "-", ",", "").Replace(strings.ToLower(title))
}

func allowedValues(a schema.Argument) string {
	var parts []string
	if len(a.Enum) > 0 {
		parts = append(parts, "`"+strings.Join(a.Enum, "`, `")+"`")
	}
	unit := map[string]string{"string": " characters", "array": " items", "object": " entries"}[a.Type]
	switch {
	case a.Min != nil && a.Max != nil:
		parts = append(parts, grouped(*a.Min)+" to "+grouped(*a.Max)+unit)
	case a.Max != nil:
		parts = append(parts, "up to "+grouped(*a.Max)+unit)
	case a.Min != nil:
		parts = append(parts, grouped(*a.Min)+" or more"+unit)
	}
	return strings.Join(parts, "; ")
}

func grouped(n float64) string {
	if n < 1000 {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return fmt.Sprintf("%s,%03d", grouped(float64(int64(n)/1000)), int64(n)%1000)
}

// escapeMarkdown keeps Markdown from taking a description's characters for its own.
func escapeMarkdown(text string) string {
	return strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`, "[", `\[`, "\n", " ").Replace(text)
}

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

func TestListIsSmallEnoughForEveryClient(t *testing.T) {
	var core []string
	for _, tool := range task.AllTools() {
		described := string(schema.Of(tool.Args))
		sessionless := tool.Name == "tab_list" || strings.HasPrefix(tool.Name, "task_")
		if len(tool.Summary) > 1024 || len(described) > 4000 || strings.Contains(described, `"session_id"`) == sessionless {
			t.Errorf("%s: %s %s", tool.Name, tool.Summary, described)
		}
		if tool.Core {
			core = append(core, tool.Name)
		}
	}
	if got := strings.Join(core, " "); !strings.HasPrefix(got, "tab_open tab_snapshot tab_find tab_act tab_verify") || len(core) > 7 {
		t.Errorf("core: %s", got)
	}
}

// estimateTokens counts words, numbers and runs of marks. For a tool list, the o200k tokenizer that bench/ uses
// makes 9% more tokens than that.
func estimateTokens(text string) int {
	return len(regexp.MustCompile(`[A-Z]*[a-z]+|[A-Z]+|\d{1,3}|[^\w\s]+`).FindAllString(text, -1)) * 110 / 100
}

func TestListKeepsItsBudgetOfTokens(t *testing.T) {
	var all, core []string
	for _, tool := range catalog.Builtin() {
		listed := fmt.Sprintf(`{"name":%q,"description":%q,"inputSchema":%s}`, tool.Name, tool.Summary, schema.Of(tool.Args))
		if all = append(all, listed); tool.Core {
			core = append(core, listed)
		}
	}
	for budget, list := range map[int][]string{3400: all, 1500: core} {
		tokens := estimateTokens(strings.Join(list, ","))
		if t.Logf("%d tools take about %d tokens", len(list), tokens); tokens >= budget {
			t.Errorf("want under %d: shorten descriptions, or hide arguments that few calls need", budget)
		}
	}
}
