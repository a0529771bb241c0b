package journal

import (
	"net/http"
	"strings"

	"github.com/tabrein/tabrein/internal/protocol"
)

// noteChallenge reports a server's demand for HTTP authentication, which its page need not mention.
func (j *Journal) noteChallenge(r *request, p response) {
	if p.Status != http.StatusUnauthorized {
		return
	}
	offered := map[string]bool{}
	for name, value := range p.Headers {
		if strings.EqualFold(name, "WWW-Authenticate") {
			for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || r == '\n' }) {
				scheme, _, _ := strings.Cut(strings.TrimSpace(part), " ")
				offered[strings.ToLower(scheme)] = true
			}
		}
	}
	// These are the ones for which a browser would show its prompt.
	for _, scheme := range []string{"Digest", "Basic", "Negotiate", "NTLM"} {
		if offered[strings.ToLower(scheme)] {
			j.outbox = append(j.outbox, protocol.Event{Kind: protocol.EventChallenge, Origin: originOf(r.URL), Type: scheme})
			return
		}
	}
}
