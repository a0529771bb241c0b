package session

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/tabrein/tabrein/internal/protocol"
)

// maxStakes bounds the fields, and the amounts, that are taken from a worker. It sends fewer.
const maxStakes = 1000

// Stakes reads those of a click on the target, or with none those of the whole page.
func (s *Session) Stakes(ctx context.Context, target string) (protocol.Stakes, error) {
	read, err := Ask(ctx, s, protocol.OpStakes, target)
	return s.toldStakes(read), err
}

// toldStakes leaves of each value a digest, which is made after its secrets are taken out.
func (s *Session) toldStakes(read protocol.PageStakes) protocol.Stakes {
	stakes := protocol.Stakes{Fields: map[string]string{}}
	for _, field := range read.Fields[:min(len(read.Fields), maxStakes)] {
		name := s.told(field.Name)
		sum := sha256.Sum256([]byte(stakes.Fields[name] + s.pool.vault.Redact(field.Value)))
		stakes.Fields[name] = hex.EncodeToString(sum[:8])
	}
	for _, amount := range read.Amounts[:min(len(read.Amounts), maxStakes)] {
		// Digits that go with the secrets were part of one.
		if strings.Contains(s.pool.vault.Redact(amount.Around), amount.Number) {
			stakes.Amounts = append(stakes.Amounts, s.told(amount.Text))
		}
	}
	return stakes
}
