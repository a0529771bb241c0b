package tools

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
)

const (
	// maxEventBytes bounds the text of a reply's events. The rest are counted.
	maxEventBytes = 1200
	// maxEventTextBytes and maxEventURLBytes bound a page's words in one event.
	maxEventTextBytes = 240
	maxEventURLBytes  = 160
	// maxWordBytes bounds a field that should be one word.
	maxWordBytes = 32
)

func warning(format string, args ...any) protocol.Event {
	return protocol.Event{Kind: protocol.EventWarning, Text: fmt.Sprintf(format, args...)}
}

// events writes the call's events and evidence, once. They go last unless a result asks for them sooner.
func (w *Writer) events() {
	if w.toldEvents {
		return
	}
	w.toldEvents = true
	all := w.outcome.Events
	lines := make([]string, len(all))
	budget, left := maxEventBytes, len(all)
	// A noisy console must not crowd out a dialog or a download.
	for _, noisy := range []bool{false, true} {
		for i, e := range all {
			if isNoisy(e) == noisy && (budget > 0 || e.Kind == protocol.EventPerson) {
				lines[i] = w.event(e)
				budget -= len(lines[i]) + 1
				left--
			}
		}
	}
	for _, line := range lines {
		if line != "" {
			w.Line("%s", line)
		}
	}
	if left > 0 {
		w.Line("… %d more events", left)
	}
	if e := w.outcome.Evidence; e != nil {
		w.evidence(*e)
	}
}

func isNoisy(e protocol.Event) bool {
	return e.Kind == protocol.EventConsoleError || e.Kind == protocol.EventRequestFailed || e.Kind == protocol.EventMocked ||
		e.Kind == protocol.EventWrite && e.Type == protocol.BackgroundWrite
}

func (w *Writer) event(e protocol.Event) string {
	text, url, status := w.clip(e.Text, maxEventTextBytes), w.address(e.URL), ""
	if e.Status != 0 {
		status = strconv.Itoa(e.Status)
	}
	word := w.word
	var label string
	var parts []string
	switch e.Kind {
	case protocol.EventNavigation:
		label, parts = "navigated", []string{url, status}
	case protocol.EventDialog:
		label, parts = "dialog", []string{word(e.Type), `"` + strings.ReplaceAll(text, `"`, `\"`) + `"`, word(e.State)}
		if text == "" {
			parts[1] = ""
		}
	case protocol.EventPopup:
		label, parts = "popup", []string{word(e.TabID), url, word(e.State)}
	case protocol.EventTabClosed:
		label, parts = "tab closed", []string{word(e.TabID), text}
	case protocol.EventDownload:
		label, parts = "download", []string{word(e.DownloadID), word(e.State), cmp.Or(e.Path, text) + w.cause(e.Cause)}
	case protocol.EventFileChooser:
		label, parts = "file chooser", []string{"opened, and nothing was chosen; use the action upload"}
		if e.Type == protocol.ScriptPicker {
			parts = []string{"dismissed; a picker opened by showOpenFilePicker or its like cannot be given a file"}
		}
	case protocol.EventRequestFailed:
		label, parts = "request failed", []string{word(e.Method), url, status, text}
	case protocol.EventMocked:
		label, parts = e.Kind, []string{word(e.Method), url, text}
	case protocol.EventWrite:
		label, parts = "write "+word(e.State), []string{word(e.WriteID), word(e.Method), url, text}
		if e.Type == protocol.BackgroundWrite {
			label = "background " + label
		} else if fault.HasCode(w.outcome.Err, fault.WriteBlocked, fault.WriteHeld) {
			parts = parts[:3] // The error shows the first body, and tab_writes the others.
		}
	case protocol.EventBlocked:
		label, parts = "blocked origin", []string{w.clip(e.Origin, maxEventURLBytes)}
	case protocol.EventConsoleError:
		label, parts = "console error", []string{text}
	case protocol.EventPerson:
		label, parts = e.Kind, w.person(e)
	case protocol.EventWarning:
		label, parts = e.Kind, []string{w.Sentence(e.Text, maxEventTextBytes)}
	default:
		label, parts = word(e.Kind), []string{text}
	}
	line := label + ":"
	for _, part := range parts {
		if part != "" {
			line += " " + part
		}
	}
	if e.Source != "" {
		line += ", from " + w.clip(e.Source, maxEventTextBytes)
	}
	if e.Count > 1 {
		line += fmt.Sprintf(" (%d times)", e.Count)
	}
	return line
}

// address shortens a URL of the page's own origin to its path.
func (w *Writer) address(url string) string {
	url = w.filter.Page(url)
	if path, own := strings.CutPrefix(url, w.outcome.Origin); own && strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "//") {
		url = path
	}
	return w.clip(url, maxEventURLBytes)
}
