package provider

import (
	"bytes"
	"context"
	"net/url"
	"sync"
)

// wire is one request in a service's own form.
type wire struct {
	url       url.URL
	body      []byte
	keyHeader bool
	// read takes a successful answer.
	read func(answer) (Response, error)
	// widen, unless nil, asks for a larger context from now on, if that can cure this overflow.
	widen func(answer) bool
}

func (w wire) equals(other wire) bool {
	return w.url == other.url && w.keyHeader == other.keyHeader && bytes.Equal(w.body, other.body)
}

// remote is a model service over HTTP. It is the one place that learns from a refusal.
type remote struct {
	*service
	// write puts a turn in the form of the service's API.
	write func(turn) wire

	mu      sync.Mutex
	learned map[string]quirks // by model
}

func (r *remote) known(model string, more quirks) quirks {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.learned[model] |= more
	return r.learned[model]
}

// complete asks in another way for as long as a remedy fits the refusal. What worked is kept for that model.
func (r *remote) complete(ctx context.Context, t turn) (Response, error) {
	t.quirks = r.known(t.model, 0)
	var lasting quirks
	var first *answer
	for {
		sent := r.write(t.suited())
		a, err := r.exchange(ctx, sent, func(a answer) bool { return a.overflows() || r.remedyFor(a, t, sent).quirk != 0 })
		if err != nil {
			return Response{}, err
		}
		if !a.failed() {
			r.known(t.model, lasting)
			response, err := sent.read(a)
			if t.has(closedSchemas) {
				reopenArguments(response.Message.Calls, t.Tools)
			}
			return response, err
		}
		cure := r.remedyFor(a, t, sent)
		switch {
		case cure.quirk != 0:
			if t.quirks |= cure.quirk; !cure.once {
				lasting |= cure.quirk
			}
		case a.overflows() && sent.widen != nil && sent.widen(a):
		case first == nil || a.overflows() || r.reason(a) == r.reason(*first):
			return Response{}, r.rejected(a)
		default:
			// Either may name the cause, since a remedy can be wrong.
			return Response{}, r.rejected(a).WithMessage("%s answered %s. Asked in another way, it answered %s.",
				r.origin, r.reason(*first), r.reason(a))
		}
		if first == nil {
			first = &a
		}
	}
}

// remedyFor returns the zero value if none fits.
func (r *remote) remedyFor(a answer, t turn, sent wire) remedy {
	for _, cure := range remedies() {
		changed := t
		changed.quirks |= cure.quirk
		if !t.has(cure.quirk) && cure.fits(a) && !r.write(changed.suited()).equals(sent) {
			return cure
		}
	}
	return remedy{}
}
