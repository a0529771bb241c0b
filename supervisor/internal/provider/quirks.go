package provider

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// quirks are the ways in which a model's requests differ from those that its API describes. None is
// known in advance, or by a service's name: each is learned from a refusal.
type quirks uint

const (
	// needsResponses changes from Chat Completions to the Responses API.
	needsResponses quirks = 1 << iota
	// newLimitOnly and oldLimitOnly pick between max_completion_tokens and max_tokens, which it replaced.
	newLimitOnly
	oldLimitOnly
	noEncryptedReasoning
	noAdaptiveThinking
	// demandsThinking gives blank reasoning to each turn that has none.
	demandsThinking
	refusesThinking
	// strictTurns has the assistant speak between a tool and the user.
	strictTurns
	// closedSchemas has no object without properties.
	closedSchemas
	textOnly
	// keyHeader sends the key as Api-Key.
	keyHeader
)

func (q quirks) has(other quirks) bool { return q&other != 0 }

// remedy is what to try after a refusal. It is tried only if it changes the request.
type remedy struct {
	quirk quirks
	fits  func(answer) bool
	// once is for a refusal that may be about this request alone, so that nothing is learned from it.
	once bool
}

// remedies are tried in order.
func remedies() []remedy {
	return []remedy{
		{quirk: keyHeader, fits: func(a answer) bool { return a.status == http.StatusUnauthorized }},
		{quirk: needsResponses, fits: saying(`v1/responses|not a chat model`)},
		{quirk: newLimitOnly, fits: saying(`max_tokens`)},
		{quirk: oldLimitOnly, fits: saying(`max_completion_tokens`)},
		{quirk: noEncryptedReasoning, fits: saying(`encrypted content is not supported`)},
		{quirk: noAdaptiveThinking, fits: saying(`adaptive`)},
		{quirk: demandsThinking, fits: saying(`must be passed back|reasoning_content is missing`)},
		{quirk: refusesThinking, fits: saying(`\breasoning(_content|_details)?\b.*(unsupported|not permitted)`)},
		{quirk: strictTurns, fits: saying(`roles must alternate|role \W*user\W* after role`)},
		{quirk: closedSchemas, fits: saying(`non-empty for object type`)},
		{quirk: textOnly, fits: saying(textOnlyWords)},
		// Services have many more words for a picture that they cannot take, and some have none.
		{quirk: textOnly, once: true, fits: func(a answer) bool {
			return saying(`image`)(a) || !a.overflows() && (a.status == http.StatusBadRequest || a.status == http.StatusUnprocessableEntity)
		}},
	}
}

// saying fits a refusal in these words. Local servers give one the status 500.
func saying(pattern string) func(answer) bool {
	return func(a answer) bool {
		return a.failed() && a.code() != http.StatusTooManyRequests && regexp.MustCompile("(?i)"+pattern).Match(a.body)
	}
}

// textOnlyWords are those of services for a model that takes no pictures.
const textOnlyWords = `(image input|image_url) is (not|only) supported|support (image input|images|vision)\W*["\\]|` +
	`not a multi-?modal|required for image input|unknown variant .image_url`

// overflowWords are those of services for a conversation that is too long for the model.
const overflowWords = `context[ _-]?(length|window|size|limit)|(prompt|input) is too long|prompt length|` +
	`input token count|model token limit|reduce the length`

func (a answer) overflows() bool {
	return a.code() == http.StatusRequestEntityTooLarge || saying(overflowWords)(a)
}

// suited returns the turn with the changes that are the same in every API.
func (t turn) suited() turn {
	t.Messages = slices.Clone(t.Messages)
	for i := range t.Messages {
		m := &t.Messages[i]
		if len(m.Images) > 0 && t.has(textOnly) {
			m.Text = strings.TrimSpace(m.Text + "\n(Tabrein: a picture is left out, because your service refused it. Go by the page's text.)")
			m.Images = nil
		}
		if t.has(refusesThinking) {
			m.Opaque = nil
		}
	}
	if t.has(closedSchemas) {
		t.Tools = closeSchemas(t.Tools)
	}
	return t
}
