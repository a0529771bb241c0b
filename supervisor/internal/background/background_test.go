package background

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/secret"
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
	if !ipc.HasCode(err, ipc.InvalidArgument) || !strings.Contains(err.Error(), why) {
		t.Errorf("got %v, want %q", err, why)
	}
}

// newPlace avoids t.TempDir, whose paths are too long for a socket.
func newPlace(t *testing.T, root string) place {
	dir, err := os.MkdirTemp("/tmp", "tabrein-test-")
	do(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	t.Setenv(folderVariable, dir)
	p := placeOf(root)
	do(t, p.prepare())
	return p
}

func TestOnlyAPrivateFolderOfOurOwnIsUsed(t *testing.T) {
	p := newPlace(t, "/project")
	refused(t, place{p.stem, p.uid + 1}.prepare(), "another user")
	do(t, os.Chmod(p.folder(), 0o750))
	refused(t, p.prepare(), "0750")
	do(t, os.Chmod(p.folder(), 0o700), os.Rename(p.folder(), p.folder()+"2"), os.Symlink(p.folder()+"2", p.folder()))
	refused(t, p.prepare(), "symlink")
	t.Setenv(folderVariable, filepath.Join(p.folder(), strings.Repeat("long", 20)))
	refused(t, placeOf("/project").prepare(), "103 bytes")
}

func TestOnlyOurOwnProcessIsTalkedTo(t *testing.T) {
	p := newPlace(t, "/project")
	listener, err := net.Listen("unix", p.socket())
	do(t, err)
	defer listener.Close()
	l, err := p.dial(t.Context())
	do(t, err, l.Close())
	if l.pid != os.Getpid() {
		t.Errorf("the peer is process %d", l.pid)
	}
	_, err = place{p.stem, p.uid + 1}.dial(t.Context())
	refused(t, err, "another user's process")
}

func TestKeptFlags(t *testing.T) {
	p := newPlace(t, "/project")
	sample, err := os.ReadFile("testdata/flags-v1.json")
	do(t, err, p.keep(flags{}.
		with(config.Typed{Dir: "/home/ada/shop", Args: []string{"--allow-origin=https://shop.example", "--upload-dir=a", "--upload-dir=b", "--proxy=http://ada:hunter2@proxy.example"}}).
		with(config.Typed{Dir: "/home/ada/shop/docs", Args: []string{"--upload-dir=files"}})))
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

	for text, why := range map[string]string{`{"version":2,"flags":{}}`: "newer", `{"version":1,"fl`: "cannot be read", `{}`: "cannot be read"} {
		do(t, os.WriteFile(p.flagsFile(), []byte(text), 0o600))
		_, err = p.kept()
		refused(t, err, why)
	}
}

func TestACallBringsOnlyTheVariablesOfCredentialsAndKeys(t *testing.T) {
	s := config.Settings{
		Grants:   secret.Grants{Env: []string{"S_*"}, Credentials: map[string]secret.Credential{"pw": {Env: "PW"}, "pin": {File: "/pin"}}},
		Provider: &config.Provider{APIKey: &secret.Credential{Env: "KEY"}},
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
	s, err := newServer(brief{root, flags{{Dir: root, Args: []string{"--state-dir=state"}}}}, "v1")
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
