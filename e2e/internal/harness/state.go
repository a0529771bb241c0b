package harness

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// AuditEntry is one line of a session's audit log.
type AuditEntry struct {
	Time, Call, Outcome string
	Decisions           []struct{ What, Outcome, Detail string }
	Blocked             map[string]int `json:"blocked_origins"`
}

// StateFiles returns the content of every file in the server's state folder, by path.
func (c *Client) StateFiles() map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(c.State, func(path string, _ fs.DirEntry, _ error) error {
		// Folders, and files that go meanwhile, have no content.
		if data, err := os.ReadFile(path); err == nil {
			files[path] = string(data)
		}
		return nil
	})
	return files
}

// AuditLog returns the entries of all the server's sessions.
func (c *Client) AuditLog() (entries []AuditEntry) {
	c.T.Helper()
	paths, _ := filepath.Glob(filepath.Join(c.State, "sessions", "*", "audit.jsonl"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			c.T.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			var entry AuditEntry
			if err := json.Unmarshal([]byte(line), &entry); err != nil {
				c.T.Fatalf("%s has the line %q: %v", path, line, err)
			}
			entries = append(entries, entry)
		}
	}
	return entries
}
