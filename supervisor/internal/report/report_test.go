package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/net/html"

	"github.com/tabrein/tabrein/internal/protocol"
)

func sample(t *testing.T) *Report {
	t.Helper()
	r, err := Read("testdata/v1.json", nil)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTheKeptSampleLosesNothing(t *testing.T) {
	var written bytes.Buffer
	var want, got any
	kept, _ := os.ReadFile("testdata/v1.json")
	_ = sample(t).WriteJSON(&written)
	if json.Unmarshal(kept, &want) != nil || json.Unmarshal(written.Bytes(), &got) != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("it was written as:\n%s", &written)
	}
}

func TestMergeTakesExactlyTheShardsOfOneSuite(t *testing.T) {
	const second = "testdata/v1.json"
	first := func(change func(*Report)) string {
		r := sample(t)
		r.Shard.Index, r.Scenarios = 1, []Scenario{{Name: "earlier", Status: Passed}}
		change(r)
		var text bytes.Buffer
		_ = r.WriteJSON(&text)
		path := filepath.Join(t.TempDir(), "1.json")
		_ = os.WriteFile(path, append([]byte("\ufeff"), text.Bytes()...), 0o600)
		return path
	}
	merged, err := Merge([]string{second, first(func(*Report) {})}, nil)
	if err != nil || merged.Passed != 1 || merged.Failed != 1 || merged.CleanupFailed != 1 || merged.Shard != nil ||
		merged.Scenarios[0].Name != "earlier" {
		t.Fatalf("merged %+v, %v", merged, err)
	}
	for want, paths := range map[string][]string{
		"shard 1/2 is missing":     {second},
		"Shard 2/2 is given twice": {second, second},
		"another suite":            {second, first(func(r *Report) { r.Suite.ID = "other" })},
		"a split into 3":           {second, first(func(r *Report) { r.Shard.Total = 3 })},
		"hold 1 scenarios":         {second, first(func(r *Report) { r.Scenarios = nil })},
		"of version 2":             {second, first(func(r *Report) { r.Version = 2 })},
		"not a whole JSON report":  {second, first(func(r *Report) { r.Shard.Index = 0 })},
		"cannot be read":           {second, "testdata"},
	} {
		if _, err := Merge(paths, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// setText gives every string within v the text, but for the statuses.
func setText(v reflect.Value, text string) {
	if v.Kind() == reflect.String && !v.CanSet() {
		return
	}
	switch v.Kind() {
	case reflect.String:
		if s := v.String(); s != Passed && s != Failed && s != Skipped {
			v.SetString(text)
		}
	case reflect.Pointer:
		setText(v.Elem(), text)
	case reflect.Slice:
		for i := range v.Len() {
			setText(v.Index(i), text)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			setText(v.Field(i), text)
		}
	}
}

func TestTextStaysTextInEveryForm(t *testing.T) {
	const markup = `]]></failure>"'></title></pre><script>x</script><img src=x>&amp;`
	r := sample(t)
	setText(reflect.ValueOf(r), markup+"\x00\x1b[2J\xff\uffff\u202e\n::error::x\r\nok    forged")

	var junit, page, lines, asJSON bytes.Buffer
	if r.WriteJUnit(&junit) != nil || r.WriteHTML(&page, nil) != nil || r.WriteHuman(&lines) != nil || r.WriteJSON(&asJSON) != nil ||
		!json.Valid(asJSON.Bytes()) {
		t.Fatal("a form could not be written")
	}
	var suites junitSuites
	if err := xml.Unmarshal(junit.Bytes(), &suites); err != nil {
		t.Fatal(err)
	}
	if cases := suites.Suite.Cases; len(cases) != 2 || suites.Tests != 2 || !strings.HasPrefix(cases[0].Failure.Message, markup) ||
		cases[0].Error != nil || cases[1].Error == nil {
		t.Errorf("JUnit:\n%s", &junit)
	}

	root, _ := html.Parse(&page)
	shown := false
	for node := range root.Descendants() {
		if node.Type == html.ElementNode && (node.Data == "script" || node.Data == "img") {
			t.Errorf("the page has a %s element", node.Data)
		}
		shown = shown || node.Type == html.TextNode && strings.Contains(node.Data, markup)
	}
	if !shown {
		t.Error("the page does not show the text")
	}

	for line := range strings.SplitSeq(lines.String(), "\n") {
		if start := strings.TrimSpace(line); strings.HasPrefix(start, "::") || strings.HasPrefix(start, "ok") ||
			strings.ContainsFunc(line, unicode.IsControl) {
			t.Errorf("a line is %q", line)
		}
	}
}

func TestNoFormHoldsACommandForACIRunner(t *testing.T) {
	const text = "a ##[error]b ###vso[task.complete]c ##teamcity[buildProblem]"
	r := sample(t)
	setText(reflect.ValueOf(r), text)
	var junit, lines, asJSON bytes.Buffer
	if r.WriteJUnit(&junit) != nil || r.WriteHuman(&lines) != nil || r.WriteJSON(&asJSON) != nil {
		t.Fatal("a form could not be written")
	}
	for _, form := range []*bytes.Buffer{&junit, &lines, &asJSON} {
		if found := regexp.MustCompile(`##\w*\[`).Find(form.Bytes()); found != nil {
			t.Errorf("%s is in %.40q", found, form)
		}
	}
	var suites junitSuites
	var read Report
	if xml.Unmarshal(junit.Bytes(), &suites) != nil || json.Unmarshal(asJSON.Bytes(), &read) != nil || suites.Suite.Cases[0].Name != text ||
		read.Scenarios[0].Name != text {
		t.Errorf("a program does not read the text as it was:\n%s%s", &junit, &asJSON)
	}
}

func TestPicturesPastTheLimitAreCountedButAFailureKeepsIts(t *testing.T) {
	pictures, err := NewPictures()
	if err != nil {
		t.Fatal(err)
	}
	defer pictures.Close()
	r := sample(t)
	steps := r.Scenarios[0].Steps
	pictures.size = maxPictureBytes - 3
	steps[0].Picture, steps[2].Picture, steps[1].Picture = pictures.Add([]byte("one"), false), pictures.Add([]byte("two"), false),
		pictures.Add([]byte("bad"), true)
	var page strings.Builder
	_ = r.WriteHTML(&page, pictures)
	for text, want := range map[string]bool{"base64,b25l": true, "base64,dHdv": false, "base64,YmFk": true, "1 pictures were left out": true} {
		if strings.Contains(page.String(), text) != want {
			t.Errorf("the page has %q: %v", text, !want)
		}
	}
}

func TestThePageOpensOnTheFailedStepWithItsOwnEvents(t *testing.T) {
	r := sample(t)
	r.Scenarios[0].Events = []protocol.Event{{Kind: "console_error", Text: "earlier", Step: 1}, {Kind: "console_error", Text: "own", Step: 2}}
	var page strings.Builder
	_ = r.WriteHTML(&page, nil)
	_, failure, _ := strings.Cut(page.String(), `<section class="failure">`)
	failure, rest, _ := strings.Cut(failure, "</section>")
	if !strings.Contains(failure, "Step 2") || !strings.Contains(failure, "error: own") || strings.Contains(failure, "earlier") ||
		!strings.Contains(rest, "error: earlier") {
		t.Errorf("the page is:\n%s", &page)
	}
}
