package browser

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/tempdir"
)

func wantError(t *testing.T, err error, code fault.Code, mention string) {
	t.Helper()
	if !fault.HasCode(err, code) || !strings.Contains(err.Error(), mention) {
		t.Errorf("got %v, want %s mentioning %q", err, code, mention)
	}
}

func newPlaces(t *testing.T) Places {
	scratch, err := tempdir.New()
	check(t, err)
	t.Cleanup(func() { check(t, scratch.Close()) })
	return Places{Scratch: scratch.Path(), StateDir: t.TempDir()}
}

func startAt(t *testing.T, o Options, at Places) *Process {
	t.Helper()
	p, err := Start(t.Context(), o, at)
	check(t, err)
	t.Cleanup(func() { check(t, p.Close()) })
	return p
}

func putFile(t *testing.T, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(content), 0o600))
}

func TestProfileNames(t *testing.T) {
	for _, name := range []string{"work", "Work-2.b_c", "7", strings.Repeat("a", maxProfileName)} {
		check(t, CheckProfileName(name))
	}
	for _, name := range []string{"", ".", "..", "../x", "a/b", "-x", "a b", "é", "a\x00", strings.Repeat("a", maxProfileName+1)} {
		wantError(t, CheckProfileName(name), fault.InvalidArgument, "cannot name a profile")
	}
}

func TestProfileIsHeldUntilItsBrowserHasExited(t *testing.T) {
	at := newPlaces(t)
	o := Options{Profile: "work", ExecutablePath: script(t, "exec cat <&3 >/dev/null"), Headless: true}
	p, cmd, err := prepare(t.Context(), o, at, "the first")
	check(t, err)
	_, err = Start(t.Context(), o, at)
	wantError(t, err, fault.ProfileInUse, fmt.Sprintf("the first (pid %d)", os.Getpid()))
	check(t, p.cleanUp())

	// An owner that is killed closes its files and unlocks nothing.
	dir := filepath.Join(at.StateDir, "profiles/work")
	held, err := lockProfile(t.Context(), dir, "It", "the killed")
	check(t, err)
	p, cmd.Dir, cmd.ExtraFiles = newProcess(p.Path, o), "", []*os.File{held.browser}
	check(t, p.start(cmd))
	defer p.Close()
	closeAll(held.owner, held.browser)
	if got := holderOf(dir); got != orphan {
		t.Errorf("the holder is %q", got)
	}
	brief, cancel := context.WithTimeout(t.Context(), 2*ownerWait)
	defer cancel()
	if second, err := lockProfile(brief, dir, "It", "the second"); err == nil {
		second.release()
		t.Fatal("the profile was taken while its browser ran")
	}

	check(t, p.Transport.Close())
	second, err := lockProfile(t.Context(), dir, "It", "the second")
	check(t, err)
	second.release()
}

func TestFailedLaunchKeepsAndFreesTheProfile(t *testing.T) {
	at, broken := newPlaces(t), filepath.Join(t.TempDir(), "browser")
	check(t, os.WriteFile(broken, []byte("not a program"), 0o700))
	cookies := filepath.Join(at.StateDir, "profiles/work/Default/Cookies")
	putFile(t, cookies, "kept")

	_, err := Start(t.Context(), Options{Profile: "work", ExecutablePath: broken}, at)
	wantUnavailable(t, err, "could not be started")
	check(t, startAt(t, Options{Profile: "work", ExecutablePath: script(t, "exit 1")}, at).Close())

	if all, err := Profiles(at.StateDir); !exists(cookies) || len(all) != 1 || all[0].InUse {
		t.Errorf("the profiles are %v, %v", all, err)
	}
}

func TestProfileKeepsToItsProductAndVersion(t *testing.T) {
	at := newPlaces(t)
	sample, err := os.ReadFile("testdata/profile-v1.json")
	check(t, err)
	for content, mention := range map[string]string{
		string(sample):                   "belongs to chrome",
		`{"version": 2, "product": [1]}`: "Upgrade Tabrein",
		`{"vers`:                         "Delete that file alone",
	} {
		putFile(t, filepath.Join(at.StateDir, "profiles/work", markerName), content)
		_, err := Start(t.Context(), Options{Profile: "work", Product: Chromium, Headless: true}, at)
		wantError(t, err, fault.InvalidArgument, mention)
	}
}

func TestDefaultDataFoldersAreRefusedHoweverReached(t *testing.T) {
	home, at := t.TempDir(), newPlaces(t)
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("CHROME_CONFIG_HOME", "")
	try := func(dir, profile string) error {
		p, err := Start(t.Context(), Options{UserDataDir: dir, ProfileDirectory: profile, ExecutablePath: script(t, "")}, at)
		if err == nil {
			err = p.Close()
		}
		return err
	}
	for _, p := range products() {
		own, link, linked := p.dataDirs()[0], filepath.Join(home, p.name), t.TempDir()
		wantError(t, try(own, ""), fault.PolicyDenied, p.title)
		check(t, os.MkdirAll(filepath.Join(own, "Default"), 0o700))
		check(t, os.Symlink(own, link))
		check(t, os.Symlink(filepath.Join(own, "Default"), filepath.Join(linked, "Default")))
		for _, dir := range []string{link, filepath.Join(link, "Default"), linked} {
			wantError(t, try(dir, ""), fault.PolicyDenied, p.title)
		}
		check(t, try(own+"-copy", "Profile 1"))
		wantError(t, try(own+"-copy", "../"+filepath.Base(own)), fault.InvalidArgument, "profile_directory")
	}
}

func TestFolderOfARunningBrowserIsInUseAndThatOfADeadOneIsTakenOver(t *testing.T) {
	eachBrowser(t, func(t *testing.T, executable string) {
		at, dir := newPlaces(t), t.TempDir()
		// The last --user-data-dir wins, so this one has the folder without our locks.
		theirs := startAt(t, Options{
			ExecutablePath: wrap(t, script(t, `exec '`+executable+`' "$@" --user-data-dir='`+dir+`'`), keepAll), Headless: true,
		}, at)
		conn := cdp.NewConn(theirs.Transport, nil)
		defer conn.Close()
		_, err := runPage(t.Context(), cdp.Session{Conn: conn})
		check(t, err)
		eventually(t, "the browser has its storage open", func() bool { return runningBrowser(dir) != "" })
		o := Options{UserDataDir: dir, ExecutablePath: wrap(t, executable, keepAll), Headless: true}

		_, err = Start(t.Context(), o, at)
		wantError(t, err, fault.ProfileInUse, "a running browser")

		theirs.killGroup()
		<-theirs.Exited()
		_ = os.Remove(filepath.Join(dir, "SingletonLock"))
		check(t, os.Symlink("another-host-1", filepath.Join(dir, "SingletonLock")))
		ours := cdp.NewConn(startAt(t, o, at).Transport, nil)
		defer ours.Close()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, err = runPage(ctx, cdp.Session{Conn: ours})
		check(t, err)
	})
}

func TestRecordedTabsAreWithheldAndComeBackEvenAfterACrash(t *testing.T) {
	d := dataDir{dir: t.TempDir(), profile: defaultProfile}
	tabs := filepath.Join(d.tabFolders()[0], "Session_1")
	putFile(t, tabs, "theirs")
	for range 2 {
		check(t, d.withholdTabs())
		if exists(tabs) {
			t.Error("the browser can see the tabs")
		}
	}
	check(t, d.returnTabs())
	if left, _ := os.ReadDir(filepath.Join(d.dir, d.profile)); !exists(tabs) || len(left) != 1 {
		t.Errorf("the profile holds %v", left)
	}
}
