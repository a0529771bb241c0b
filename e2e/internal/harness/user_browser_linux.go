package harness

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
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

// WhoAmI serves a page that shows the request's cookie, and returns the address of one that sets it.
func WhoAmI(s *Site) (signIn, me string) {
	s.Mux.HandleFunc("/me", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, "%s<title>Me</title>cookie: (%s)", Prelude, r.Header.Get("Cookie"))
	})
	s.Mux.HandleFunc("/in", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Set-Cookie", "user=ada")
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, Prelude+`<title>Inbox</title><button onclick="saw('archived')">Archive</button>`)
	})
	return s.URL + "/in", s.URL + "/me"
}

// UserBrowser is a browser that the test runs, as a user would, and watches over a connection of its own.
type UserBrowser struct {
	T *testing.T
	// Dir is its data folder, Address its debugging endpoint, and Path that of the WebSocket.
	Dir, Address, Path string
	conn               *cdp.Conn

	mu      sync.Mutex
	touched map[string]bool // the targets that anyone has attached to
}

type UserTab struct {
	TargetID, URL, Title string
	Attached             bool
	EmbedderData         struct{ TabActive bool }
}

func StartUserBrowser(t *testing.T, path, url string, env ...string) *UserBrowser {
	t.Helper()
	b := &UserBrowser{T: t, Dir: ShortTempDir(t), touched: map[string]bool{}}
	cmd := exec.Command(path, append(PlainBrowserFlags(b.Dir), "--remote-debugging-port=0", url)...)
	cmd.Env, cmd.SysProcAttr = append(append(os.Environ(), "TMPDIR="+b.Dir), env...), &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		all := Descendants(cmd.Process.Pid)
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
		WantEnded(t, all)
	})
	Eventually(t, "the browser listens", func() bool {
		text, _ := os.ReadFile(filepath.Join(b.Dir, "DevToolsActivePort"))
		port, path, complete := strings.Cut(string(text), "\n")
		b.Address, b.Path = "127.0.0.1:"+port, path
		return complete
	})
	socket, err := net.Dial("tcp", b.Address)
	if err != nil {
		t.Fatal(err)
	}
	transport, err := cdp.ClientSocket(t.Context(), socket, "ws://"+b.Address+b.Path)
	if err != nil {
		t.Fatal(err)
	}
	b.conn = cdp.NewConn(transport, b.watch)
	t.Cleanup(func() { _ = b.conn.Close() })
	b.Send("", "Target.setDiscoverTargets", Obj{"discover": true}, nil)
	b.Tab(url)
	return b
}

func (b *UserBrowser) watch(e cdp.Event) {
	var changed struct{ TargetInfo UserTab }
	if json.Unmarshal(e.Params, &changed) == nil && changed.TargetInfo.Attached {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.touched[changed.TargetInfo.TargetID] = true
	}
}

// WasTouched tells whether anyone has attached to the tab since it was last asked.
func (b *UserBrowser) WasTouched(id string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer delete(b.touched, id)
	return b.touched[id]
}

func (b *UserBrowser) Send(session, method string, params Obj, result any) {
	b.T.Helper()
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
			b.T.Fatalf("%s: %v", method, err)
		}
	case <-time.After(Patience):
		b.T.Fatalf("%s got no answer", method)
	}
}

// Targets lists those of a type: "page", or "tab", which tells what is in front.
func (b *UserBrowser) Targets(kind string) []UserTab {
	b.T.Helper()
	var list struct{ TargetInfos []UserTab }
	b.Send("", "Target.getTargets", Obj{"filter": []Obj{{"type": kind}}}, &list)
	return list.TargetInfos
}

// Tab waits for a tab at url.
func (b *UserBrowser) Tab(url string) (found UserTab) {
	b.T.Helper()
	Eventually(b.T, "a tab is at "+url, func() bool {
		tabs := b.Targets("page")
		at := slices.IndexFunc(tabs, func(tab UserTab) bool { return tab.URL == url })
		if at >= 0 {
			found = tabs[at]
		}
		return at >= 0
	})
	return found
}

// Loaded waits for a page with the title. A tab has its address before the server has answered.
func (b *UserBrowser) Loaded(title string) {
	b.T.Helper()
	Eventually(b.T, "a tab shows "+title, func() bool {
		return slices.ContainsFunc(b.Targets("page"), func(tab UserTab) bool { return tab.Title == title })
	})
}
