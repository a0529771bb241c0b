package e2e

import (
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tabrein/tabrein/cdp"
)

// theirs is a browser that the test runs, as a user would, and watches over a connection of its own.
type theirs struct {
	t *testing.T
	// dir is its data folder, address its debugging endpoint, and path that of the WebSocket.
	dir, address, path string
	conn               *cdp.Conn

	mu      sync.Mutex
	touched map[string]bool // the targets that anyone has attached to
}

type theirTab struct {
	TargetID, URL, Title string
	Attached             bool
	EmbedderData         struct{ TabActive bool }
}

func startTheirs(t *testing.T, path, url string, env ...string) *theirs {
	t.Helper()
	b := &theirs{t: t, dir: shortTempDir(t), touched: map[string]bool{}}
	cmd := exec.Command(path, append(plainBrowserFlags(b.dir), "--remote-debugging-port=0", url)...)
	cmd.Env, cmd.SysProcAttr = append(append(os.Environ(), "TMPDIR="+b.dir), env...), &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		all := descendants(cmd.Process.Pid)
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
		wantEnded(t, all)
	})
	eventually(t, "the browser listens", func() bool {
		text, _ := os.ReadFile(filepath.Join(b.dir, "DevToolsActivePort"))
		port, path, complete := strings.Cut(string(text), "\n")
		b.address, b.path = "127.0.0.1:"+port, path
		return complete
	})
	socket, err := net.Dial("tcp", b.address)
	if err != nil {
		t.Fatal(err)
	}
	transport, err := cdp.ClientSocket(t.Context(), socket, "ws://"+b.address+b.path)
	if err != nil {
		t.Fatal(err)
	}
	b.conn = cdp.NewConn(transport, b.watch)
	t.Cleanup(func() { _ = b.conn.Close() })
	b.send("", "Target.setDiscoverTargets", obj{"discover": true}, nil)
	b.tab(url)
	return b
}

func (b *theirs) watch(e cdp.Event) {
	var changed struct{ TargetInfo theirTab }
	if json.Unmarshal(e.Params, &changed) == nil && changed.TargetInfo.Attached {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.touched[changed.TargetInfo.TargetID] = true
	}
}

// wasTouched tells whether anyone has attached to the tab since it was last asked.
func (b *theirs) wasTouched(id string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer delete(b.touched, id)
	return b.touched[id]
}

func (b *theirs) send(session, method string, params obj, result any) {
	b.t.Helper()
	raw, _ := json.Marshal(params)
	done := make(chan error, 1)
	b.conn.Send(session, method, raw, func(r cdp.Reply) {
		if r.Err == nil && result != nil {
			r.Err = json.Unmarshal(r.Result, result)
		}
		done <- r.Err
	})
	select {
	case err := <-done:
		if err != nil {
			b.t.Fatalf("%s: %v", method, err)
		}
	case <-time.After(patience):
		b.t.Fatalf("%s got no answer", method)
	}
}

// targets lists those of a type: "page", or "tab", which tells what is in front.
func (b *theirs) targets(kind string) []theirTab {
	b.t.Helper()
	var list struct{ TargetInfos []theirTab }
	b.send("", "Target.getTargets", obj{"filter": []obj{{"type": kind}}}, &list)
	return list.TargetInfos
}

// tab waits for a tab at url.
func (b *theirs) tab(url string) (found theirTab) {
	b.t.Helper()
	eventually(b.t, "a tab is at "+url, func() bool {
		tabs := b.targets("page")
		at := slices.IndexFunc(tabs, func(tab theirTab) bool { return tab.URL == url })
		if at >= 0 {
			found = tabs[at]
		}
		return at >= 0
	})
	return found
}

// loaded waits for a page with the title. A tab has its address before the server has answered.
func (b *theirs) loaded(title string) {
	b.t.Helper()
	eventually(b.t, "a tab shows "+title, func() bool {
		return slices.ContainsFunc(b.targets("page"), func(tab theirTab) bool { return tab.Title == title })
	})
}

func (b *theirs) open(url string) theirTab {
	b.t.Helper()
	b.send("", "Target.createTarget", obj{"url": url, "background": true}, nil)
	return b.tab(url)
}

// wantTabs waits until the browser has exactly the tabs at these addresses.
func (b *theirs) wantTabs(urls ...string) {
	b.t.Helper()
	slices.Sort(urls)
	eventually(b.t, "the tabs are "+strings.Join(urls, " "), func() bool {
		var has []string
		for _, tab := range b.targets("page") {
			has = append(has, tab.URL)
		}
		slices.Sort(has)
		return slices.Equal(has, urls)
	})
}

// inTab attaches to a tab while use runs.
func (b *theirs) inTab(id string, use func(session string)) {
	b.t.Helper()
	var attached struct{ SessionID string }
	b.send("", "Target.attachToTarget", obj{"targetId": id, "flatten": true}, &attached)
	use(attached.SessionID)
	b.send("", "Target.detachFromTarget", obj{"sessionId": attached.SessionID}, nil)
}

func (b *theirs) evaluate(id, expression string) string {
	b.t.Helper()
	var got struct{ Result struct{ Value string } }
	b.inTab(id, func(session string) { b.send(session, "Runtime.evaluate", obj{"expression": expression}, &got) })
	return got.Result.Value
}

func (b *theirs) hasBadge(id string) bool {
	return b.evaluate(id, `getComputedStyle(document.documentElement, '::after').content`) == `"Tabrein"`
}
