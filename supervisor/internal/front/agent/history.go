package agent

import (
	"crypto/rand"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
)

const (
	// maxResultBytes bounds what the model is shown of one reply.
	maxResultBytes = 64 << 10
	// maxResultsBytes bounds all replies together. Beyond it the oldest keep agedBytes.
	maxResultsBytes = 192 << 10
	agedBytes       = 300

	notRun = "Not run: "
)

// History is a run's messages, oldest first.
type History []Entry

// Entry is a message, with what came from a page kept apart from what did not.
type Entry struct {
	provider.Message
	// Data is a tool's reply, and Snapshot the view of the page that ended it.
	Data     string `json:"data,omitempty"`
	Snapshot string `json:"snapshot,omitempty"`
	// Dropped says that some of them was left out since.
	Dropped bool `json:"dropped,omitempty"`
	// Mark encloses them. A page cannot guess it, so it cannot end the enclosure.
	Mark string `json:"mark,omitempty"`
}

func (h *History) tell(text string) {
	*h = append(*h, Entry{Message: provider.Message{Role: provider.RoleUser, Text: text}})
}

// answer adds a result of our own words.
func (h *History) answer(call provider.Call, text string, isError bool) {
	*h = append(*h, Entry{Message: provider.Message{Role: provider.RoleTool, CallID: call.ID, Text: text, IsError: isError}})
}

// show adds a message with a tool's reply. A view of a whole page replaces the views before it, and a
// picture the pictures.
func (h *History) show(m provider.Message, r reply, wholePage bool) {
	e := Entry{Message: m, Data: r.Text.String(), Mark: strings.ToLower(rand.Text()[:10])}
	if view := r.view; view != nil {
		if lines := strings.TrimRight(view.Text, "\n"); lines != "" {
			if before, after, found := strings.Cut(r.Text.String(), lines); found {
				e.Data, e.Snapshot = before+strings.TrimPrefix(after, "\n"), lines
			}
		}
	}
	e.Data, e.Snapshot = clip.Fit(e.Data, maxResultBytes), clip.Fit(e.Snapshot, maxResultBytes)
	for _, image := range r.Images {
		e.Images = append(e.Images, provider.Image(image))
	}
	size := len(e.Data) + len(e.Snapshot)
	for i := range slices.Backward(*h) {
		old := &(*h)[i]
		size += len(old.Data) + len(old.Snapshot)
		if old.Snapshot != "" && (wholePage || size > maxResultsBytes) {
			old.Snapshot, old.Dropped = "", true
		}
		if size > maxResultsBytes {
			old.Data = clip.Fit(old.Data, agedBytes)
		}
		if len(old.Images) > 0 && (wholePage || len(e.Images) > 0) {
			old.Images, old.Dropped = nil, true
		}
	}
	*h = append(*h, e)
}

// unanswered lists the calls of the last turn that have no result. Results come in the calls' order.
func (h History) unanswered() []provider.Call {
	for i, e := range slices.Backward(h) {
		if e.Role != provider.RoleTool {
			return e.Calls[min(len(h)-1-i, len(e.Calls)):]
		}
	}
	return nil
}

// closed returns a copy in which the first unanswered call has one result, and the rest the other.
func (h History) closed(first, rest string) History {
	out := slices.Clone(h)
	for _, call := range h.unanswered() {
		out.answer(call, first, true)
		first = rest
	}
	return out
}

func (h History) withoutImages() History {
	out := slices.Clone(h)
	for i := range out {
		out[i].Images, out[i].Dropped = nil, out[i].Dropped || len(out[i].Images) > 0
	}
	return out
}

// Archived returns a copy for a later task, which needs neither the views of pages nor the reasoning
// that only one model can read.
func (h History) Archived() History {
	out := h.withoutImages()
	for i := range out {
		e := &out[i]
		e.Snapshot, e.Opaque, e.Dropped = "", nil, e.Dropped || e.Snapshot != ""
	}
	return out
}

// Messages is the history as a model reads it.
func (h History) Messages() []provider.Message {
	messages := make([]provider.Message, len(h))
	for i, e := range h {
		messages[i] = e.Message
		if e.Mark == "" {
			continue
		}
		data := strings.TrimRight(e.Data, "\n")
		if e.Snapshot != "" {
			data += "\n" + e.Snapshot
		}
		text := "<page-data " + e.Mark + ">\n" + data + "\n</page-data " + e.Mark + ">"
		if e.Dropped {
			text += "\n(An old view of the page was dropped here.)"
		}
		messages[i].Text = strings.TrimLeft(e.Text+"\n"+text, "\n")
	}
	return messages
}

// find returns the line that last showed a ref, and what follows the ref on it.
func (h History) find(ref string) (line, rest string) {
	for _, e := range slices.Backward(h) {
		for line := range strings.Lines(e.Snapshot + "\n" + e.Data) {
			for _, at := range refPattern().FindAllStringSubmatchIndex(line, -1) {
				if line[at[4]:at[5]] == ref {
					return line, line[at[5]:]
				}
			}
		}
	}
	return "", ""
}

// lineOf returns the line of a ref as any session would show it.
func (h History) lineOf(ref string) string {
	line, _ := h.find(ref)
	return strings.Trim(withoutRefs(line), "+~| \n")
}

// nameOf returns the name that a ref was shown with.
func (h History) nameOf(ref string) string {
	_, rest := h.find(ref)
	control, _, _ := strings.Cut(rest, "]")
	_, name, _ := strings.Cut(control, ": ")
	name, _, _ = strings.Cut(name, `="`)
	return name
}

// Line puts redacted text on one line of at most limit bytes.
func Line(text string, limit int) string {
	return clip.Fit(strings.Join(strings.Fields(text), " "), limit)
}
