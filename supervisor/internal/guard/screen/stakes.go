package screen

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/tabrein/tabrein/internal/protocol"
)

// maxStakes bounds the fields, and the amounts, that are taken from a worker. It sends fewer.
const maxStakes = 1000

// Stakes leaves of each value a digest, which is made after its secrets are taken out.
func (s Screen) Stakes(read protocol.PageStakes) protocol.Stakes {
	stakes := protocol.Stakes{Fields: map[string]string{}}
	for _, field := range read.Fields[:min(len(read.Fields), maxStakes)] {
		name := s.Text(field.Name)
		sum := sha256.Sum256([]byte(stakes.Fields[name] + s.vault.Redact(field.Value)))
		stakes.Fields[name] = hex.EncodeToString(sum[:8])
		if field.Shown != "" {
			stakes.Shown = append(stakes.Shown, [2]string{name, s.Text(field.Shown)})
		}
	}
	for _, entry := range read.Entries[:min(len(read.Entries), maxStakes)] {
		// One that holds a secret is as good as a password field.
		if s.vault.Redact(entry.Value) != entry.Value {
			entry.Value, entry.IsOpaque = "", true
		}
		stakes.Entries = append(stakes.Entries, entry)
	}
	for _, amount := range read.Amounts[:min(len(read.Amounts), maxStakes)] {
		// Digits that go with the secrets were part of one.
		if strings.Contains(s.vault.Redact(amount.Around), amount.Number) {
			stakes.Amounts = append(stakes.Amounts, s.Text(amount.Text))
		}
	}
	return stakes
}
