package agent

import (
	"context"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
)

const (
	// pictureBytes is the text that takes about as much of a context as a picture.
	pictureBytes = 6 << 10
	// minShownBytes is the least of a view, or of the latest reply, that a model could work with.
	minShownBytes = 1 << 10

	cutToFit = "(Tabrein: this was cut to fit your context. Use tab_find, or look at a part of the page.)"
)

// window is what a model is shown of a chat and a history, which themselves stay whole.
type window struct {
	// room is in bytes. It is 0 until the service has refused a conversation as too long.
	room int
	// views are where the latest view of a whole page began, and the one before it.
	views [2]int
}

// complete asks the model, and shows it less for as long as its context is too small.
func (r *run) complete(ctx context.Context) (provider.Response, error) {
	all := slices.Concat(r.Earlier, r.History)
	r.window.markViews(all)
	shown := all.within(r.window.room, len(r.Earlier))
	for {
		response, err := r.Model.Complete(ctx, provider.Request{System: r.system, Tools: r.tools, Messages: shown.Messages()})
		r.Usage.Add(response.Usage)
		if err == nil || fault.AsError(err, fault.ProviderFailed).Reason != fault.ContextFull {
			return response, err
		}
		refused := shown.size()
		r.window.room = max(1, refused*2/3)
		if shown = all.within(r.window.room, len(r.Earlier)); shown.size() >= refused {
			return response, err
		}
	}
}

// markViews says where a service's cache should end. A view is dropped when the next comes, and what
// was cached after it is then lost.
func (w *window) markViews(h History) {
	if first := slices.IndexFunc(h, func(e Entry) bool { return e.Snapshot != "" }); first >= 0 && first != w.views[0] {
		w.views = [2]int{first, w.views[0]}
	}
	for _, i := range w.views {
		h[i].EndsCache = i > 0
	}
}

func (e Entry) size() int {
	n := len(e.Text) + len(e.Data) + len(e.Snapshot) + len(e.Opaque) + pictureBytes*len(e.Images)
	for _, call := range e.Calls {
		n += len(call.Name) + len(call.Arguments)
	}
	return n
}

func (h History) size() (n int) {
	for _, e := range h {
		n += e.size()
	}
	return n
}

// within returns as much as fits the room, of a history whose first entries are earlier tasks. The
// person's words and the model's calls in this task always stay: without them it could repeat what it did.
func (h History) within(room, earlier int) History {
	over := h.size() - room
	if room == 0 || over <= 0 {
		return h
	}
	h = slices.Clone(h)
	shorten := func(entries History, cut func(*Entry)) {
		for i := 0; i < len(entries) && over > 0; i++ {
			before := entries[i].size()
			cut(&entries[i])
			over -= before - entries[i].size()
		}
	}
	// The replies to the model's last turn are the ones that it has yet to read.
	latest := len(h)
	for latest > earlier && h[latest-1].Role != provider.RoleAssistant {
		latest--
	}
	shorten(h[:max(latest-1, earlier)], func(e *Entry) { e.Data, e.Opaque = clip.Fit(e.Data, agedBytes), nil })
	for ; earlier > 0 && over > 0; earlier-- {
		over, h = over-h[0].size(), h[1:]
	}
	shorten(h, func(e *Entry) {
		cut := *e
		cut.Images, cut.Text = nil, strings.TrimSpace(e.Text+"\n"+cutToFit)
		for _, text := range []*string{&cut.Snapshot, &cut.Data} {
			excess := over - (e.size() - cut.size())
			*text = clip.Fit(*text, max(len(*text)-excess, minShownBytes))
		}
		if cut.size() < e.size() {
			*e = cut
		}
	})
	return h
}
