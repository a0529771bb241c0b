package screen

import (
	"context"
	"strings"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
)

// maxWriteBytes bounds what is shown of a write's address, and of its body.
const maxWriteBytes = 16 << 10

// Writes makes stopped writes fit to be shown. Of one that a page beyond the policy sent, only the origin is.
func (s Screen) Writes(ctx context.Context, all []writes.Write) []writes.Write {
	if len(all) == 0 {
		return all
	}
	jar, err := s.Cookies(ctx)
	for i := range all {
		w := &all[i]
		if w.Method = s.TextWithin(w.Method, maxTextBytes); err != nil || !s.MayShow(w.From) {
			w.URL = OriginOnly(w.URL)
			continue
		}
		w.URL = clip.Bytes(redact.Scrub(s.vault.Redact(w.URL), jar), maxWriteBytes)
		body := s.vault.Redact(string(w.Raw))
		if strings.HasSuffix(w.ContentType, "json") {
			body = string(redact.ScrubJSON([]byte(body), jar))
		} else {
			body = redact.Scrub(body, jar)
		}
		w.Body = clip.Bytes(body, maxWriteBytes)
	}
	return all
}
