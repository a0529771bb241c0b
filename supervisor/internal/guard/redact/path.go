package redact

import (
	"net/url"
	"strings"
)

// minPathToken is the length from which an unbroken mix of letters and digits is no longer a name.
const minPathToken = 16

// PathTokens returns, as they are written, the segments of a service's address that may be a key.
// Unlike Scrub it counts ids in, since nothing tells an account's id from its key.
func PathTokens(address string) (tokens []string) {
	address = address[:strings.IndexAny(address+"?", "?#")]
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	for _, segment := range strings.Split(address, "/")[1:] {
		text, err := url.PathUnescape(segment)
		if err != nil {
			text = segment
		}
		if scrub(text, nil) != text || withoutUUIDs(text) != text || hasMixedRun(text) {
			tokens = append(tokens, segment)
		}
	}
	return tokens
}

// HidePathTokens replaces the PathTokens of an address with «hidden».
func HidePathTokens(address string) string {
	for _, token := range PathTokens(address) {
		// From the end of the host, whose name may begin like a token.
		start := strings.Index(address, "//") + 2
		address = address[:start] + strings.Replace(address[start:], "/"+token, "/"+Marker(hiddenName), 1)
	}
	return address
}

func hasMixedRun(text string) bool {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isAlnum(r) }) {
		if len(run) >= minPathToken && strings.ContainsFunc(run, isDigit) && runEnd(run, 0, isDigit) < len(run) {
			return true
		}
	}
	return false
}
