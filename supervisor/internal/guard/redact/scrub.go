package redact

import (
	"net/url"
	"slices"
	"strings"
)

// minBareCookie is the length from which a cookie's value is hidden without its name beside it.
const minBareCookie = 8

// minCookieToken is the length from which an unbroken run of letters and digits is taken for a session's id.
const minCookieToken = 16

// Cookie is one of a session's cookies.
type Cookie struct {
	Name, Value string
	HTTPOnly    bool
}

// isCredential tells a sign-in from a preference, such as theme=dark.
func (c Cookie) isCredential() bool {
	named := slices.ContainsFunc(append(keyWords(c.Name), c.Name), func(word string) bool {
		kind := classify(word)
		return kind != plainKey && kind != cookieKey
	})
	return named && !isHarmless(c.Value) || c.HTTPOnly && len(c.Value) >= minBareCookie ||
		runEnd(c.Value, 0, isAlnum) >= minCookieToken || hasMixedRun(strings.ReplaceAll(c.Value, "-", ""))
}

// Scrub replaces with «hidden» whatever is named or shaped like a token, key, password or sign-in cookie
// in a page's own debugging text. It guesses, so it is no substitute for Redact. Call Redact first:
// Scrub may break up a secret that Redact would have found.
func Scrub(text string, cookies []Cookie) string {
	return scrub(text, spellings(cookies))
}

func scrub(text string, cookies []Cookie) string {
	spans := merge(slices.Concat(cookieSpans(text, cookies), keyedSpans(text), shapedSpans(text), randomSpans(text)))
	return replace(text, slices.DeleteFunc(spans, func(s span) bool { return isMarker(text[s.start:s.end]) }))
}

// ScrubJSON scrubs the keys, strings and numbers of a JSON value; a hidden number becomes a string.
// What is not JSON is scrubbed as text.
func ScrubJSON(raw []byte, cookies []Cookie) []byte {
	cookies = spellings(cookies)
	out, ok := rewriteJSON(raw, func(text string, at jsonPlace) string {
		key := at.key
		if key == "value" {
			key = at.label
		}
		if !at.isKey && !isMarker(text) && (text != "" && slices.Contains(cookies, Cookie{Name: key, Value: text}) ||
			classify(key).hides(text)) {
			return Marker(hiddenName)
		}
		switch {
		case at.isNumber:
			return replace(text, merge(cookieSpans(text, cookies)))
		case !at.isKey && isPublicKey(key):
			return replace(text, merge(slices.Concat(cookieSpans(text, cookies), keyedSpans(text), shapedSpans(text))))
		}
		return scrub(text, cookies)
	})
	if !ok {
		return []byte(scrub(string(raw), cookies))
	}
	return out
}

// SensitiveHeader reports whether an HTTP header's value should never be shown.
func SensitiveHeader(name string) bool {
	words := keyWords(name)
	switch {
	case len(words) == 0, words[0] == "access" && slices.Contains(words, "control"):
		return false
	case isPublicKey(name) && classify(name) == plainKey:
		return false
	case classify(name) != plainKey, words[len(words)-1] == "key", slices.Contains(words, "authentication"):
		return true
	}
	return slices.ContainsFunc(words, func(word string) bool { return classify(word) != plainKey })
}

// isMarker keeps what Redact wrote, which says more than «hidden».
func isMarker(text string) bool { return text != "" && markerShape().FindString(text) == text }

func hidden(start, end int) span { return span{start: start, end: end, name: hiddenName} }

// spellings returns the cookies that are credentials, each also as a page's script would decode or encode it.
func spellings(cookies []Cookie) []Cookie {
	var all []Cookie
	for _, c := range cookies {
		if !c.isCredential() {
			continue
		}
		bare := strings.Trim(c.Value, `"`)
		values := []string{c.Value, bare, url.QueryEscape(bare), strings.ReplaceAll(bare, "/", `\/`)}
		if decoded, err := url.PathUnescape(bare); err == nil {
			values = append(values, decoded)
		}
		slices.Sort(values)
		for _, value := range slices.Compact(values) {
			if value != "" {
				all = append(all, Cookie{Name: c.Name, Value: value})
			}
		}
	}
	return all
}

func cookieSpans(text string, cookies []Cookie) []span {
	var spans []span
	for _, c := range cookies {
		bare, needle := len(c.Value) >= minBareCookie, c.Value
		if !bare {
			needle = c.Name + "=" + c.Value
		}
		for end := 0; ; {
			i := strings.Index(text[end:], needle)
			if i < 0 {
				break
			}
			start := end + i
			end = start + len(needle)
			if bare || !isAlnum(byteAt(text, end)) && (!isAlnum(byteAt(text, start-1)) || byteAt(text, start-2) == '\\') {
				spans = append(spans, hidden(end-len(c.Value), end))
			}
		}
	}
	return spans
}

// byteAt returns 0 outside the text.
func byteAt(text string, i int) rune {
	if i < 0 || i >= len(text) {
		return 0
	}
	return rune(text[i])
}

// runEnd returns the end of the run of matching bytes that starts at i.
func runEnd(text string, i int, matches func(rune) bool) int {
	for i < len(text) && matches(rune(text[i])) {
		i++
	}
	return i
}

func oneOf(chars string) func(rune) bool {
	return func(r rune) bool { return strings.ContainsRune(chars, r) }
}

func noneOf(chars string) func(rune) bool {
	return func(r rune) bool { return !strings.ContainsRune(chars, r) }
}
