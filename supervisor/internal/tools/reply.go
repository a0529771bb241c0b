package tools

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// Each tool has its own, smaller budget. These hold whatever a worker or a tool does.
const (
	maxTextBytes  = 512 << 10
	maxJSONBytes  = 4 << 20
	maxImageBytes = 16 << 20 // all of a reply's images together
)

// Result is a tool's reply. It must encode as a JSON object without the keys of Envelope.
type Result interface {
	Render(w *Writer)
}

// fallible is a result that can be a failure and still have content. Its text must tell the failure.
type fallible interface {
	failure() *fault.Error
}

// pictured is a result that comes with images.
type pictured interface {
	images() []Image
}

// Image is a picture in a reply.
type Image struct {
	MIME string
	Data []byte
}

// imageOf returns the version of a picture that is meant for a model.
func imageOf(p protocol.Picture) Image {
	if len(p.JPEG) > 0 {
		return Image{"image/jpeg", p.JPEG}
	}
	if len(p.Small) > 0 {
		return Image{"image/png", p.Small}
	}
	return Image{"image/png", p.Full}
}

// Reply is all that leaves the supervisor. It has the forms that were asked for.
type Reply struct {
	Text   release.Text
	JSON   release.JSON
	Images []Image
	Err    *fault.Error // the call's failure, if any
}

// Decode reads a reply's JSON as a result's type, or as the Envelope. What does not fit the type is left out.
func Decode[R any](r Reply) (result R) {
	_ = jsonv1.Unmarshal(r.JSON.Bytes(), &result) // It is our own; a number that was redacted stays 0.
	return result
}

// Outcome is a reply before its release.
type Outcome struct {
	Result   Result
	Err      *fault.Error
	Events   []protocol.Event
	Evidence *session.Evidence
	Origin   string // of the session's page
}

// OutcomeOf takes what a job has returned.
func OutcomeOf(r Result, err error) Outcome {
	if err != nil {
		return Outcome{Err: fault.AsError(err, fault.ActionFailed)}
	}
	if f, ok := r.(fallible); ok {
		return Outcome{Result: r, Err: f.failure()}
	}
	return Outcome{Result: r}
}

// Envelope holds the keys that follow a result's own.
type Envelope struct {
	Error    *fault.Error      `json:"error,omitempty"`
	Events   []protocol.Event  `json:"events,omitzero"`
	Evidence *session.Evidence `json:"evidence,omitempty"`
}

// Forms are the forms of a reply that a caller wants.
type Forms struct{ Text, JSON bool }

// Release is the one way out: it renders an outcome, redacts it, strips control characters and
// bounds its size.
func (out Outcome) Release(filter release.Filter, o Forms) Reply {
	var reply Reply
	if out.Err != nil {
		reply.Err = filter.Error(out.Err)
	}
	if r, ok := out.Result.(pictured); ok {
		all := r.images()
		if reply.Images = withinBudget(all); len(reply.Images) < len(all) {
			const text = "%d pictures were left out: a reply holds %d MiB of them."
			out.Events = append(out.Events, warning(text, len(all)-len(reply.Images), maxImageBytes>>20))
		}
	}
	if o.JSON {
		raw, err := out.encode()
		if err != nil || len(raw) > maxJSONBytes {
			tooLarge := fault.Errorf(fault.LimitExceeded, "The call ran, but its reply is not JSON of at most %d MiB.", maxJSONBytes>>20)
			return Outcome{Err: tooLarge.WithHint("Ask for less at a time.")}.Release(filter, o)
		}
		reply.JSON = filter.JSON(raw)
	}
	if o.Text {
		reply.Text = filter.Text(out.text(filter)).Within(maxTextBytes)
	}
	return reply
}

func withinBudget(images []Image) []Image {
	total := 0
	for i, image := range images {
		if total += len(image.Data); total > maxImageBytes {
			return images[:i]
		}
	}
	return images
}

func (out Outcome) text(filter release.Filter) string {
	w := &Writer{filter: filter, outcome: out}
	if out.Result != nil {
		out.Result.Render(w)
	} else {
		w.Line("%s", out.Err)
	}
	w.events()
	return strings.TrimSuffix(w.text.String(), "\n")
}

func (out Outcome) encode() ([]byte, error) {
	rest := Envelope{Error: out.Err, Events: out.Events, Evidence: out.Evidence}
	if _, isBatch := out.Result.(ActResult); isBatch && rest.Events == nil {
		rest.Events = []protocol.Event{}
	}
	raw := strconv.AppendBool([]byte(`{"ok":`), out.Err == nil)
	for _, part := range []any{out.Result, rest} {
		// Unlike encoding/json, this writes a nil list as [] and leaves <, > and & alone. Two keys of a
		// script's value can both have become «hidden».
		object, err := json.Marshal(part, jsonv1.OmitEmptyWithLegacySemantics(true), json.Deterministic(true),
			jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		if err != nil {
			return nil, err
		}
		if len(object) > len("{}") && object[0] == '{' {
			raw = append(append(raw, ','), object[1:len(object)-1]...)
		}
	}
	return append(raw, '}'), nil
}
