package mcpclient

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tabrein/tabrein/internal/userfile"
)

const (
	maxSkillBytes = 1 << 20
	skillMark     = "\n<!-- `tabrein setup --skill` renews this file unless it was edited. "
)

// Present returns the clients that this user has settings for.
func Present() (clients []Client, err error) {
	home, _ := os.UserHomeDir() // Find says so if there is none.
	for _, name := range Names() {
		c, err := Find(name)
		if err != nil {
			return nil, err
		}
		trace := filepath.Dir(c.Path)
		if trace == filepath.Clean(home) {
			trace = c.Path
		}
		if _, err := os.Stat(trace); err == nil {
			clients = append(clients, c)
		}
	}
	return clients, nil
}

// InstallSkill writes the skill, or renews one that is as Tabrein wrote it.
func (c Client) InstallSkill(skill string) (changed bool, err error) {
	return userfile.Edit(c.SkillPath, maxSkillBytes, func(old []byte) ([]byte, error) {
		had := strings.ReplaceAll(string(userfile.Text(old)), "\r\n", "\n")
		if body, _, _ := strings.Cut(had, skillMark); had != "" && had != skill && had != marked(body) {
			return nil, invalid("%s has been edited or was put there by hand, and it was left as it is.", c.SkillPath).
				WithHint("Move it away, then run this again.")
		}
		return []byte(marked(skill)), nil
	})
}

func marked(skill string) string {
	sum := sha256.Sum256([]byte(skill))
	return fmt.Sprintf("%s%s%x -->\n", skill, skillMark, sum[:6])
}
