package exposure

import (
	"net/http"
	"regexp"
	"sync"
)

// dataType matches the media types that a browser never runs or applies. It would heed what follows a comma.
var dataType = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(text/(plain|csv|event-stream)|image/(png|jpeg|gif|webp|avif)|` +
		`application/([\w.-]+\+json|json|x-ndjson|octet-stream)) *(;[^,]*)?$`)
})

// CountsAsScript reports whether a response that a caller wrote could run in a page, or lead it to one that does.
// It makes sure of any other, by a header that keeps the browser from guessing its type.
func CountsAsScript(status int, header http.Header, body []byte) bool {
	redirects := status/100 == 3 && header["Location"] != nil || header["Refresh"] != nil
	if redirects || len(body) > 0 && !dataType().MatchString(header.Get("Content-Type")) {
		return true
	}
	header.Set("X-Content-Type-Options", "nosniff")
	return false
}
