package snapshots_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/fixtures"
)

var otherPages = flag.String("pages", "", "addresses, separated by spaces, to compare with the accessibility tree in place of the fixtures")

// Chromium's accessibility tree and innerText are the oracle: a second browser loads each page.
func TestSnapshotsAgreeWithTheAccessibilityTreeAndTheVisibleText(t *testing.T) {
	t.Parallel()
	urls, least := strings.Fields(*otherPages), 0.99
	if len(urls) == 0 {
		widgets := ReadSample(t, "testdata/widgets.html")
		demo, err := fixtures.Start(0)
		if err != nil {
			t.Fatal(err)
		}
		defer demo.Close()
		urls, least = []string{NewSite(t).Page(string(widgets)), demo.URL + "/login", demo.URL + "/tickets/new", demo.URL + "/orders"}, 1
	}
	c := StartJSON(t)
	var controls, words tally
	for _, url := range urls {
		c.Open(url)
		shownControls, shownText := wholePage(c)
		wantControls, wantText := askChromium(t, c.BrowserPath(), url)
		controls.add(t, url, "control", wantControls, shownControls)
		words.add(t, url, "word", slices.Compact(slices.Sorted(slices.Values(wordsOf(wantText)))), wordsOf(shownText))
	}
	t.Logf("%d of %d controls have a ref with their role and name; %d of %d distinct words are kept",
		controls.kept, controls.all, words.kept, words.all)
	if controls.all == 0 || controls.share() < least || words.share() < least {
		t.Errorf("want at least %v of each", least)
	}
}

type tally struct{ kept, all int }

func (n *tally) share() float64 { return float64(n.kept) / float64(n.all) }

func (n *tally) add(t *testing.T, url, what string, want, got []string) {
	left := map[string]int{}
	for _, item := range got {
		left[item]++
	}
	for _, item := range want {
		n.all++
		if left[item]--; left[item] >= 0 {
			n.kept++
		} else {
			t.Logf("%s lacks the %s %s", url, what, item)
		}
	}
}

func wordsOf(text string) []string {
	return regexp.MustCompile(`[\p{L}\p{N}]+`).FindAllString(strings.ReplaceAll(text, `\n`, " "), -1)
}

func controlKey(role, name string) string {
	return fmt.Sprintf("%s %q", role, strings.Join(strings.Fields(name), " "))
}

// wholePage follows the cursors to the end of the page.
func wholePage(c *Client) (controls []string, text string) {
	args := Obj{"max_elements": 2000, "text_limit": 40000}
	for {
		r := c.Must("tab_snapshot", args)
		text += fmt.Sprintln(r.At("text"))
		for _, el := range r.At("elements").([]any) {
			controls = append(controls, controlKey(el.(Obj)["role"].(string), el.(Obj)["name"].(string)))
		}
		if r.Data["cursor"] == nil {
			return controls, text
		}
		args = Obj{"cursor": r.Data["cursor"]}
	}
}

type axValue struct {
	Value any `json:"value"`
}

type axTree struct {
	Nodes []struct {
		ID      string  `json:"nodeId"`
		Parent  string  `json:"parentId"`
		Ignored bool    `json:"ignored"`
		Role    axValue `json:"role"`
		Name    axValue `json:"name"`
	} `json:"nodes"`
}

func askChromium(t *testing.T, executable, url string) (controls []string, text string) {
	t.Helper()
	tab, idle := plainChromium(t, executable)
	call(t, tab, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 1280, Height: 720, DeviceScaleFactor: 1})
	call(t, tab, page.Enable, page.EnableParams{})
	call(t, tab, page.SetLifecycleEventsEnabled, page.SetLifecycleEventsEnabledParams{Enabled: true})
	loader := call(t, tab, page.Navigate, page.NavigateParams{URL: url}).LoaderID
	Eventually(t, "the network is idle", func() bool { return strings.Contains(idle.String(), string(loader)) })

	tree := call(t, tab, cdproto.Command[cdproto.Empty, axTree]{Method: "Accessibility.getFullAXTree"}, cdproto.Empty{})
	inNativeList := map[string]bool{}
	operated := strings.Fields("button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio " +
		"option radio searchbox slider spinbutton switch tab textbox treeitem")
	for _, node := range tree.Nodes {
		role := strings.Replace(fmt.Sprint(node.Role.Value), "DisclosureTriangle", "button", 1)
		// A native list's options are listed with it, and have no refs.
		inNativeList[node.ID] = role == "MenuListPopup" || inNativeList[node.Parent]
		if !node.Ignored && slices.Contains(operated, role) && !inNativeList[node.ID] {
			name, _ := node.Name.Value.(string)
			controls = append(controls, controlKey(role, name))
		}
	}
	result := call(t, tab, runtime.Evaluate, runtime.EvaluateParams{Expression: "document.body.innerText"})
	if err := cdp.Unmarshal(result.Result.Value, &text); err != nil {
		t.Fatal(err)
	}
	return controls, text
}

func call[P, R any](t *testing.T, s cdp.Session, command cdproto.Command[P, R], params P) R {
	t.Helper()
	result, err := cdp.Call(t.Context(), s, command, params)
	if err != nil {
		t.Fatalf("%s: %v", command.Method, err)
	}
	return result
}

// plainChromium starts a browser that knows nothing of Tabrein. idle collects its networkIdle events.
func plainChromium(t *testing.T, executable string) (tab cdp.Session, idle *LockedBuffer) {
	t.Helper()
	commands, toBrowser, _ := os.Pipe()
	fromBrowser, replies, _ := os.Pipe()
	cmd := exec.Command(executable, append(PlainBrowserFlags(t.TempDir()), "--headless", "--remote-debugging-pipe", "--hide-scrollbars")...)
	cmd.ExtraFiles, cmd.Stderr = []*os.File{commands, replies}, &LockedBuffer{}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = commands.Close(), replies.Close()
	idle = &LockedBuffer{}
	conn := cdp.NewConn(cdp.NewPipe(fromBrowser, toBrowser), func(e cdp.Event) {
		if strings.Contains(string(e.Params), `"name":"networkIdle"`) {
			_, _ = idle.Write(e.Params)
		}
	})
	t.Cleanup(func() {
		_ = conn.Close()
		_ = cmd.Wait()
	})
	root := cdp.Session{Conn: conn}
	created := call(t, root, target.CreateTarget, target.CreateTargetParams{URL: "about:blank"})
	attached := call(t, root, target.AttachToTarget, target.AttachToTargetParams{TargetID: created.TargetID, Flatten: new(true)})
	return cdp.Session{Conn: conn, ID: string(attached.SessionID)}, idle
}
