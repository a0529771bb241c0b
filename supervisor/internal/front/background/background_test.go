package background

import (
	"cmp"
	"context"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/usersocket"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func do(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func refused(t *testing.T, err error, why string) {
	t.Helper()
	if !fault.HasCode(err, fault.InvalidArgument) || !strings.Contains(err.Error(), why) {
		t.Errorf("got %v, want %q", err, why)
	}
}

// newPlace avoids t.TempDir, whose paths are too long for a socket.
func newPlace(t *testing.T, root string) socket {
	dir, err := os.MkdirTemp("/tmp", "tabrein-test-")
	do(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	t.Setenv(usersocket.FolderVariable, dir)
	p := socketOf(root)
	do(t, p.prepare())
	return p
}

func TestOnlyAPrivateFolderOfOurOwnIsUsed(t *testing.T) {
	p := newPlace(t, "/project")
	refused(t, socket{p.stem, p.uid + 1}.prepare(), "another user")
	do(t, os.Chmod(p.folder(), 0o750))
	refused(t, p.prepare(), "0750")
	do(t, os.Chmod(p.folder(), 0o700), os.Rename(p.folder(), p.folder()+"2"), os.Symlink(p.folder()+"2", p.folder()))
	refused(t, p.prepare(), "symlink")
	t.Setenv(usersocket.FolderVariable, filepath.Join(p.folder(), strings.Repeat("long", 20)))
	refused(t, socketOf("/project").prepare(), "103 bytes")
}

func TestOnlyOurOwnProcessIsTalkedTo(t *testing.T) {
	p := newPlace(t, "/project")
	listener, err := net.Listen("unix", p.path())
	do(t, err)
	defer listener.Close()
	l, err := p.dial(t.Context())
	do(t, err, l.Close())
	if l.pid != os.Getpid() {
		t.Errorf("the peer is process %d", l.pid)
	}
	_, err = socket{p.stem, p.uid + 1}.dial(t.Context())
	refused(t, err, "another user's process")
}

func TestKeptFlags(t *testing.T) {
	p := newPlace(t, "/project")
	sample, err := os.ReadFile("testdata/flags-v1.json")
	do(t, err, p.keep(flags{}.
		with(config.CommandLine{Dir: "/home/ada/shop", Args: []string{
			"--allow-origin=https://shop.example", "--upload-dir=a", "--upload-dir=b", "--proxy=http://ada:hunter2@proxy.example",
		}}).
		with(config.CommandLine{Dir: "/home/ada/shop/docs", Args: []string{"--upload-dir=files"}})))
	if written, _ := os.ReadFile(p.flagsFile()); string(written)+"\n" != string(sample) {
		t.Errorf("wrote %s", written)
	}

	do(t, os.WriteFile(p.flagsFile(), sample, 0o600))
	kept, err := p.kept()
	if do(t, err); !slices.Equal(kept.names(), []string{"--allow-origin", "--proxy", "--upload-dir"}) {
		t.Errorf("read %v", kept)
	}
	_, _, err = new(Client).settings(kept)
	refused(t, err, "had --proxy")

	for text, why := range map[string]string{
		`{"version":2,"flags":{}}`: "newer", `{"version":1,"fl`: "cannot be read", `{}`: "cannot be read",
	} {
		do(t, os.WriteFile(p.flagsFile(), []byte(text), 0o600))
		_, err = p.kept()
		refused(t, err, why)
	}
}

func TestAnEndpointWithAKeyInItsPathIsNotKept(t *testing.T) {
	for arg, want := range map[string]bool{"--endpoint=https://g.test/k7Qm2xVb9LpT4wZc/v1": true, "--endpoint=https://g.test/v1": false} {
		if mayHoldSecret(arg) != want {
			t.Errorf("%s: want %v", arg, want)
		}
	}
}

func TestACallBringsOnlyTheVariablesOfCredentialsAndKeys(t *testing.T) {
	s := config.Settings{
		Grants: credential.Grants{
			Env: []string{"S_*"}, Credentials: map[string]credential.Credential{"pw": {Env: "PW"}, "pin": {File: "/pin"}},
		},
		Provider: &config.Provider{APIKey: &credential.Credential{Env: "KEY"}},
	}
	got := secretVariables(s, []string{"S_A=a=b", "PW=", "KEY=k", "PATH=/bin", "=x"})
	if want := (map[string][]byte{"S_A": []byte("a=b"), "PW": {}, "KEY": []byte("k")}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestCallsWithDifferentValuesOfAVariableTakeTurns(t *testing.T) {
	t.Setenv("PW", "")
	synctest.Test(t, func(t *testing.T) {
		e := newEnvironment()
		enter := func(value string) func() {
			leave, err := e.enter(t.Context(), map[string][]byte{"PW": []byte(value)})
			do(t, err)
			return leave
		}
		first, second := enter("ada's"), enter("ada's")
		go enter("bob's")
		for _, leave := range []func(){first, second} {
			if synctest.Wait(); os.Getenv("PW") != "ada's" {
				t.Fatal("the value changed under a running call")
			}
			leave()
		}
		if synctest.Wait(); os.Getenv("PW") != "bob's" {
			t.Error("the waiting call did not get its value")
		}
	})
}

func TestASupervisorRetiresOnlyWhenNoOtherCallerIsGreeted(t *testing.T) {
	root := t.TempDir()
	p := newPlace(t, root)
	t.Setenv("XDG_CONFIG_HOME", root)
	s, err := newServer(startup{root, flags{{Dir: root, Args: []string{"--state-dir=state"}}}}, "v1")
	do(t, err)
	ended := make(chan error)
	go func() { ended <- s.serve(context.Background()) }()
	greeted := func() *link {
		l, err := p.dial(t.Context())
		do(t, err, l.receive(new(greeting)))
		t.Cleanup(func() { l.Close() })
		return l
	}
	ask := func(l *link, r request) (answer response) {
		do(t, l.send(r), l.receive(&answer))
		return answer
	}

	other := greeted()
	if !ask(greeted(), request{Op: opRetire}).Busy {
		t.Fatal("it retired under another caller")
	}
	if reply := ask(other, request{Op: opCall, Call: Call{Tool: "tab_list"}}).Reply; !strings.Contains(reply.Text, "no sessions") {
		t.Errorf("got %q", reply.Text)
	}
	for ask(greeted(), request{Op: opRetire}).Busy {
		do(t, pause(t.Context()))
	}
	do(t, <-ended)
}

func TestASupervisorThatCannotListItsSessionsDoesNotRetire(t *testing.T) {
	settings, err := config.Load(config.Flags{StateDir: t.TempDir()})
	do(t, err)
	settings.UploadDirs = []string{strings.Repeat("x", 4<<20)} // too much for a reply, as pages' addresses can be
	s := &server{stop: func() { t.Error("it retired") }}
	s.catalog, err = catalog.New(settings, "/no/such/worker", nil)
	do(t, err)
	defer s.catalog.Close()
	if !s.retire().Busy {
		t.Error("it is not busy")
	}
}

func TestOnlyAnotherServiceDropsAnEarlierAddressOrKey(t *testing.T) {
	root := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", root)
	first := flags{{Dir: root, Args: []string{"--provider=anthropic", "--model=m", "--endpoint=https://a.example", "--api-key-env=A"}}}
	for later, want := range map[string]string{
		"--provider=anthropic":              "anthropic m https://a.example A",
		"--endpoint=https://a.example":      "anthropic m https://a.example A",
		"--model=n":                         "anthropic n https://a.example A",
		"--endpoint=https://b.example":      "anthropic m https://b.example ",
		"--provider=openai-compatible":      "openai-compatible m  ",
		"--provider=ollama --api-key-env=B": "ollama m  B",
	} {
		c := Client{Project: config.Project{WorkDir: root, Root: root}, Flags: strings.Fields(later)}
		_, settings, err := c.settings(first)
		do(t, err)
		p := settings.Provider
		if got := strings.Join([]string{p.Kind, p.Model, p.Endpoint, cmp.Or(p.APIKey, &credential.Credential{}).Env}, " "); got != want {
			t.Errorf("%s: got %q, want %q", later, got, want)
		}
	}
}

func TestStopAlsoAsksASuccessor(t *testing.T) {
	p := newPlace(t, "/project")
	lock, err := p.lock()
	do(t, err)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: p.path()})
	do(t, err, listener.SetDeadline(time.Now().Add(stopGrace/2)))
	var stopping sync.WaitGroup
	defer stopping.Wait()
	defer lock.Close()
	defer listener.Close()
	stopping.Go(func() {
		if wasRunning, _, err := Stop(t.Context(), "/project"); !wasRunning || err != nil {
			t.Errorf("got %t, %v", wasRunning, err)
		}
	})
	for range 2 {
		conn, err := listener.AcceptUnix()
		do(t, err)
		var r request
		if do(t, newLink(conn).receive(&r), conn.Close()); r.Op != opStop {
			t.Errorf("it was asked to %s", r.Op)
		}
	}
}
