package main

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"
)

const mainPackage = "github.com/tabrein/tabrein/cmd/tabrein"

// release is what goes into the packages of one target.
type release struct {
	target
	version  string // as `tabrein --version` prints it
	date     time.Time
	binary   []byte
	licences []byte // of what is linked in
	manual   []file
}

func (r release) name() string {
	return fmt.Sprintf("tabrein_%s_%s_%s", strings.TrimPrefix(r.version, "v"), r.os, r.arch)
}

func build(t target, scratch string) (release, error) {
	path, err := compile(t, scratch)
	if err != nil {
		return release{}, err
	}
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return release{}, err
	}
	r := release{target: t}
	r.version, r.date = stampOf(info)
	if r.binary, err = os.ReadFile(path); err != nil {
		return release{}, err
	}
	r.licences, err = linkedLicences(t)
	return r, err
}

// compile leaves the binary as it is if it has been made before.
func compile(t target, scratch string) (path string, err error) {
	path = filepath.Join(scratch, "tabrein-"+t.os+"-"+t.arch)
	_, err = goTool(t, "build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w", "-o", path, mainPackage)
	return path, err
}

// stampOf takes the version from the binary, so that the two cannot differ. Go stamps the commit's
// tag, or else a pseudo-version, and nothing outside a clone.
func stampOf(info *debug.BuildInfo) (version string, date time.Time) {
	version, date = info.Main.Version, time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	if version == "" || version == "(devel)" {
		version = "devel"
	}
	for _, setting := range info.Settings {
		if committed, err := time.Parse(time.RFC3339, setting.Value); setting.Key == "vcs.time" && err == nil {
			date = committed
		}
	}
	return version, date
}

func goTool(t target, args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.os, "GOARCH="+t.arch, "GOAMD64=v1", "GOARM64=v8.0", "GOWORK=off")
	return output(cmd)
}

func output(cmd *exec.Cmd) ([]byte, error) {
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(cmd.Args, " "), err)
	}
	return out, nil
}
