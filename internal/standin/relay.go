package standin

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const (
	relayVariable = "TABREIN_STANDIN_CODEX"
	// Stderr is what the stand-in for Codex writes to its standard error, which nobody may be shown.
	Stderr = "stand-in stderr: Bearer private-token"
	// codexAttempts is how often Codex itself tries after a 5xx.
	codexAttempts = 4
)

// The test binary, run again, is the executable. It has to leave before the tests start.
func init() {
	if address := os.Getenv(relayVariable); address != "" {
		os.Exit(relay(address))
	}
}

// writeCodex returns a program that relays its run to the stand-in at address.
func writeCodex(t testing.TB, address string) string {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	// With the race detector, an exit otherwise takes a second.
	return Script(t, fmt.Sprintf("GORACE=atexit_sleep_ms=0 %s=%s exec '%s' \"$@\"",
		relayVariable, address, strings.ReplaceAll(self, "'", `'\''`)))
}

// Script returns a program that runs the shell commands.
func Script(t testing.TB, commands string) string {
	t.Helper()
	// A child that another test forks inherits a file that is open for writing, and the file
	// cannot be run until that child execs.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	path := filepath.Join(t.TempDir(), "codex")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+commands+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// invocation is one run of `codex exec`.
type invocation struct {
	Args, Env []string
	Input     string
	Folder    []string          // the names in its working folder
	Files     map[string]string // the texts that its arguments name
	Images    [][]byte
}

func relay(address string) int {
	fmt.Fprintln(os.Stderr, Stderr)
	switch strings.Join(os.Args[1:], " ") {
	case "features list":
		for _, name := range codexFeatures() {
			fmt.Printf("%-40s stable true\n", name)
		}
		return 0
	case "debug models --bundled":
		fmt.Println(codexCatalog)
		return 0
	}
	body := encode(observe())
	for attempt := 1; ; attempt++ {
		response, err := http.Post(address, "application/json", bytes.NewReader(body))
		if err != nil {
			return 1
		}
		events, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if response.StatusCode/100 != 5 || attempt == codexAttempts {
			return report(response, events)
		}
		fmt.Printf(`{"type":"error","message":"Reconnecting... %d/%d"}`+"\n", attempt, codexAttempts)
	}
}

func observe() invocation {
	input, _ := io.ReadAll(os.Stdin)
	in := invocation{Args: os.Args[1:], Env: os.Environ(), Input: string(input), Files: map[string]string{}}
	in.Folder, _ = filepath.Glob("*")
	for _, arg := range in.Args {
		path := strings.Trim(arg[strings.LastIndexByte(arg, '=')+1:], `"`)
		if data, err := os.ReadFile(path); err == nil && strings.HasPrefix(arg, "--image=") {
			in.Images = append(in.Images, data)
		} else if err == nil {
			in.Files[path] = string(data)
		}
	}
	return in
}

// report prints the stand-in's answer as Codex would, and returns the exit code.
func report(response *http.Response, body []byte) int {
	var events []json.RawMessage
	var message string
	switch {
	case response.StatusCode == http.StatusTooManyRequests:
		events = failedTurn("exceeded retry limit, last status: " + response.Status)
	case response.StatusCode != http.StatusOK:
		_ = json.Unmarshal(body, &message)
		events = failedTurn(fmt.Sprintf("unexpected status %s: %s", response.Status, message))
	case json.Unmarshal(body, &events) != nil:
		events = []json.RawMessage{body}
	}
	for _, event := range events {
		fmt.Printf("%s\n", event)
	}
	if bytes.Contains(events[len(events)-1], []byte(`"type":"turn.failed"`)) {
		return 1
	}
	return 0
}

func failedTurn(message string) []json.RawMessage {
	return []json.RawMessage{
		encode(object{"type": "error", "message": message}),
		encode(object{"type": "turn.failed", "error": object{"message": message}}),
	}
}
