package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sample() release {
	return release{
		target: target{"linux", "arm64"}, version: "v1.2.0-rc.1", date: time.Unix(1_700_000_000, 0),
		binary: []byte("program"), licences: []byte("their terms"), manual: must(readManual(os.DirFS(".."))),
	}
}

// unpack gives each entry as its mode and content.
func unpack(t *testing.T, packed []byte) map[string]string {
	entries := map[string]string{}
	r := tar.NewReader(must(gzip.NewReader(bytes.NewReader(packed))))
	for {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return entries
		}
		if err != nil || !header.ModTime.Equal(sample().date) || header.Uid != 0 {
			t.Fatalf("%+v, %v", header, err)
		}
		entries[header.Name] = fmt.Sprintf("%s %s", header.FileInfo().Mode(), must(io.ReadAll(r)))
	}
}

func wantEntries(t *testing.T, entries, want map[string]string) {
	t.Helper()
	for name, part := range want {
		if !strings.Contains(entries[name], part) {
			t.Errorf("%s lacks %q: %.300q", name, part, entries[name])
		}
	}
}

func TestArchiveHoldsTheProgramAndItsManualInAFixedOrder(t *testing.T) {
	r := sample()
	packed := must(r.archive())
	const top = "tabrein_1.2.0-rc.1_linux_arm64/"
	wantEntries(t, unpack(t, packed), map[string]string{
		top: "drwxr-xr-x", top + "tabrein": "-rwxr-xr-x program", top + "LICENSE": "-rw-r--r-- MIT",
		top + "docs/tools.md": "# Tools", top + "SKILL.md": "tabrein", top + "THIRD-PARTY-LICENSES": "their terms",
	})
	if slices.Reverse(r.manual); !bytes.Equal(packed, must(r.archive())) {
		t.Error("the order of the files changed the archive")
	}
}

func TestDebHoldsTheProgramItsCompletionsAndAllTerms(t *testing.T) {
	files := sample().linuxFiles("deb", []file{{name: zshCompletions + "_tabrein", data: []byte("compdef")}})
	wantEntries(t, unpack(t, must(tarball(files, sample().date))), map[string]string{
		"usr/bin/tabrein": "-rwxr-xr-x program", "usr/share/zsh/vendor-completions/_tabrein": "compdef",
		"usr/share/doc/tabrein/copyright": "SOFTWARE.\n\ntheir terms",
	})
}

func TestNPMHasALauncherAndAPackageForEachPlatform(t *testing.T) {
	r, products := sample(), map[string][]byte{}
	if err := errors.Join(r.addPlatformPackage(products), r.addLauncherPackage(products, must(parseTargets(nil)))); err != nil {
		t.Fatal(err)
	}
	wantEntries(t, unpack(t, products["tabrein-linux-arm64-1.2.0-rc.1.tgz"]), map[string]string{
		"package/bin/tabrein": "-rwxr-xr-x program", "package/package.json": `"arm64"`, "package/LICENSE": "their terms",
	})
	wantEntries(t, unpack(t, products["tabrein-1.2.0-rc.1.tgz"]), map[string]string{
		"package/bin/tabrein.js": "-rwxr-xr-x #!/usr/bin/env node", "package/package.json": `"tabrein-darwin-x64": "1.2.0-rc.1"`,
		"package/README.md": "# Tabrein",
	})
}

func TestVersionComesFromTheBinary(t *testing.T) {
	for stamped, want := range map[string]string{
		"v1.2.3": "1.2.3 1.2.3 1.2.3", "v1.2.3-rc.1": "1.2.3~rc.1 1.2.3_rc1 1.2.3-rc.1", "(devel)": "0~devel 0_pre20260102030405 0.0.0-devel",
		"v0.0.0-20260102030405-0123456789ab+dirty": "0.0.0~20260102030405~0123456789ab+dirty 0.0.0_pre20260102030405 " +
			"0.0.0-20260102030405-0123456789ab-dirty",
	} {
		version, date := stampOf(&debug.BuildInfo{
			Main: debug.Module{Version: stamped}, Settings: []debug.BuildSetting{{Key: "vcs.time", Value: "2026-01-02T03:04:05Z"}},
		})
		r := release{version: version, date: date}
		if got := r.versionIn("deb") + " " + r.versionIn("apk") + " " + npmVersion(version); got != want {
			t.Errorf("%s gave %s of %v, want %s", stamped, got, date, want)
		}
	}
}

func TestEveryLinkedModuleHasItsLicenceQuoted(t *testing.T) {
	text := string(must(linkedLicences(target{"linux", "amd64"})))
	for _, want := range []string{"==== Go: LICENSE", "==== github.com/hashicorp/go-plugin@", "Mozilla Public License", ": LICENSE_V8"} {
		if !strings.Contains(text, want) {
			t.Errorf("the licences lack %q", want)
		}
	}
	if strings.Contains(text, "pgregory.net/rapid") {
		t.Error("a module that only tests use is listed")
	}
	if _, err := quote(map[string][]string{"example.test/bare": nil}); err == nil {
		t.Error("a module without a licence was accepted")
	}
}

func TestTargets(t *testing.T) {
	if got := fmt.Sprint(must(parseTargets([]string{"linux/amd64,Darwin/arm64"}))); got != "[linux/amd64 darwin/arm64]" {
		t.Errorf("got %s", got)
	}
	if _, err := parseTargets([]string{"windows/amd64"}); err == nil || !strings.Contains(err.Error(), "linux/arm64") {
		t.Errorf("got %v", err)
	}
}

func TestPublishReplacesOnlyItsOwnFiles(t *testing.T) {
	out := t.TempDir()
	if err := errors.Join(
		os.WriteFile(filepath.Join(out, "notes"), nil, 0o600),
		publish(out, map[string][]byte{"old.deb": nil}), publish(out, map[string][]byte{"new.deb": []byte("abc")}),
	); err != nil {
		t.Fatal(err)
	}
	left := map[string]string{}
	for _, entry := range must(os.ReadDir(out)) {
		left[entry.Name()] = string(must(os.ReadFile(filepath.Join(out, entry.Name()))))
	}
	want := map[string]string{
		"notes": "", "new.deb": "abc", checksumFile: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  new.deb\n",
	}
	if !maps.Equal(left, want) {
		t.Errorf("got %v", left)
	}
}
