package history

import (
	"cmp"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
)

const (
	// maxTextBytes bounds each text of a step, and maxGoalBytes a goal.
	maxTextBytes = 300
	maxGoalBytes = 1000
	// maxWordBytes bounds what should be one word, which a worker may have made up.
	maxWordBytes = 32
	// maxEvents bounds the events of a call.
	maxEvents = 20
)

// cleaner makes text fit for a history. Secrets go first, since hiding an echo may break one up.
type cleaner struct {
	filter release.Filter
	typed  typedValues
}

// name cleans the words or the selector that name a control.
func (c *cleaner) name(text string) string {
	return clip.Bytes(joined(c.typed.hidePhrases(bounded(c.filter.Page(text)))), maxTextBytes)
}

// bounded keeps the search for echoes short, with room for one that the last cut would go through.
func bounded(text string) string { return clip.Head(text, 4*maxTextBytes) }

func (c *cleaner) word(text string) string {
	return clip.Head(joined(c.filter.Own(text)), maxWordBytes)
}

// text cleans what a page said, or what a caller expects it to say.
func (c *cleaner) text(text string) string { return c.redacted(c.filter.Page(text)) }

// addressOrQuery matches an address in a text, or the query of a relative one.
var addressOrQuery = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[a-z][a-z\d+.-]*://[^\s"]+|\?[^\s"=]*=[^\s"]*`) })

func (c *cleaner) redacted(text string) string {
	text = bounded(text)
	var out strings.Builder
	done := 0
	for _, at := range addressOrQuery().FindAllStringIndex(text, -1) {
		out.WriteString(c.typed.hideWords(unescaped(text[done:at[0]])) + c.address(text[at[0]:at[1]]))
		done = at[1]
	}
	return clip.Bytes(joined(out.String()+c.typed.hideWords(unescaped(text[done:]))), maxTextBytes)
}

// escapes matches how a text is written in an address, and in JSON or a quotation.
var escapes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:%[[:xdigit:]]{2})+|\\u[[:xdigit:]]{4}|\\[nrt]`) })

func unescaped(text string) string {
	if !strings.ContainsAny(text, `%\`) {
		return text
	}
	return escapes().ReplaceAllStringFunc(text, func(escape string) string {
		plain, _ := url.PathUnescape(escape)
		if escape[0] == '\\' {
			plain, _ = strconv.Unquote(`"` + escape + `"`)
		}
		return strings.Map(func(r rune) rune {
			if !strconv.IsPrint(r) {
				return ' '
			}
			return r
		}, plain)
	})
}

// address keeps the origin, the path, and a fragment that is a path too. A form puts its values in the query, and a
// sign-in its tokens there or in the fragment.
func (c *cleaner) address(address string) string {
	address = bounded(c.filter.Page(address))
	if scheme, _, _ := strings.Cut(address, ":"); strings.EqualFold(scheme, "data") || strings.EqualFold(scheme, "javascript") {
		return scheme + ":…"
	}
	address, fragment, _ := strings.Cut(address, "#")
	address, query, _ := strings.Cut(address, "?")
	scheme, rest, isWhole := strings.Cut(address, "://")
	if scheme += "://"; !isWhole {
		scheme, rest = "", address
	}
	host, path := rest, ""
	if at := strings.IndexByte(rest, '/'); at >= 0 {
		host, path = rest[:at], rest[at:]
	}
	address = scheme + host[strings.LastIndexByte(host, '@')+1:] + c.path(path)
	if query != "" {
		address += "?…"
	}
	switch route, query, _ := strings.Cut(fragment, "?"); {
	case fragment == "":
	case !strings.HasPrefix(strings.TrimPrefix(route, "!"), "/") || strings.Contains(route, "="):
		address += "#…"
	case query != "":
		address += "#" + c.path(route) + "?…"
	default:
		address += "#" + c.path(route)
	}
	return clip.Bytes(address, maxTextBytes)
}

func (c *cleaner) path(path string) string {
	const host = "//host" // HidePathTokens takes a whole address
	path = strings.TrimPrefix(redact.HidePathTokens("x:"+host+path), "x:"+host)
	return c.typed.hideWords(unescaped(path))
}

var (
	// quotation matches what a sentence of ours quotes, and fieldValue the value in a control's notation.
	quotation  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:\\.|[^"\\])*"?`) })
	fieldValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`=` + quotation().String()) })
)

// failure keeps an error's code, and as much of its message as the request allows. The hint is for the caller.
func (c *cleaner) failure(err *fault.Error, of Request) *fault.Error {
	if err == nil {
		return nil
	}
	kept := &fault.Error{Code: fault.Code(c.word(string(err.Code)))}
	if of.IsScript {
		return kept
	}
	if fault.HasCode(err, fault.WriteBlocked, fault.WriteHeld) {
		kept.Message = "The write was not sent." // Its event has the address, without the query and the body.
		return kept
	}
	message := fieldValue().ReplaceAllString(c.filter.Sentence(err.Message), "")
	if of.HasValue {
		// The page may have made anything of the value.
		message = quotation().ReplaceAllStringFunc(message, func(quoted string) string {
			if of.Target != "" && quoted == strconv.Quote(of.Target) {
				return quoted
			}
			return `"…"`
		})
	}
	kept.Message = c.redacted(message)
	return kept
}

// hasWords reports whether an event's text is a message. That of any other may be a body, or the clipboard.
func hasWords(e protocol.Event) bool {
	switch e.Kind {
	case protocol.EventDialog, protocol.EventTabClosed, protocol.EventDownload, protocol.EventConsoleError, protocol.EventMocked,
		protocol.EventTransient, protocol.EventPending, protocol.EventPerson, protocol.EventWarning:
		return true
	}
	return e.Kind == protocol.EventRequestFailed && e.Status == 0
}

func (c *cleaner) events(events []protocol.Event) (kept []Event) {
	for _, e := range events[:min(len(events), maxEvents)] {
		var status, times string
		if e.Status != 0 {
			status = strconv.Itoa(e.Status)
		}
		if e.Count > 1 {
			times = "(" + strconv.Itoa(e.Count) + " times)"
		}
		if !hasWords(e) {
			e.Text = ""
		}
		text := joined(c.word(e.Method), status, c.word(e.Type), c.word(e.TabID), c.word(e.State), c.text(e.Text), times)
		kept = append(kept, Event{Kind: c.word(e.Kind), Text: text, URL: c.address(cmp.Or(e.URL, e.Origin))})
	}
	if left := len(events) - maxEvents; left > 0 {
		kept = append(kept, Event{Kind: protocol.EventWarning, Text: strconv.Itoa(left) + " more events are not kept."})
	}
	return kept
}

// goal keeps what is to be typed, which is often the point of it, unless that is named or shaped like a secret.
func (c *cleaner) goal(text string) string {
	return clip.Bytes(joined(redact.Scrub(c.filter.Page(text), nil)), maxGoalBytes)
}
