package e2e

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// auditEntry is one line of a session's audit log.
type auditEntry struct {
	Time, Call, Outcome string
	Decisions           []struct{ What, Outcome, Detail string }
	Blocked             map[string]int `json:"blocked_origins"`
}

// stateFiles returns the content of every file in the server's state folder, by path.
func (c *client) stateFiles() map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(c.state, func(path string, _ fs.DirEntry, _ error) error {
		// Folders, and files that go meanwhile, have no content.
		if data, err := os.ReadFile(path); err == nil {
			files[path] = string(data)
		}
		return nil
	})
	return files
}

// auditLog returns the entries of all the server's sessions.
func (c *client) auditLog() (entries []auditEntry) {
	c.t.Helper()
	paths, _ := filepath.Glob(filepath.Join(c.state, "sessions", "*", "audit.jsonl"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			c.t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			var entry auditEntry
			if err := json.Unmarshal([]byte(line), &entry); err != nil {
				c.t.Fatalf("%s has the line %q: %v", path, line, err)
			}
			entries = append(entries, entry)
		}
	}
	return entries
}
