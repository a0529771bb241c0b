package page

// Sequel is a call that only reads, and that the caller will make once the page has settled. It
// rides on the call that waits for that, which saves a round trip.
type Sequel struct {
	doc    *Document
	call   []any // the function's name, then its arguments
	answer string
}

// NewSequel is for Settling.
func NewSequel(d *Document, name string, args ...any) *Sequel {
	return &Sequel{doc: d, call: append([]any{name}, args...)}
}

// Answers reports whether q, which may be nil, is this call and was made after all waiting.
func (q *Sequel) Answers(d *Document, name string) bool {
	return q != nil && q.answer != "" && q.doc == d && q.call[0] == name
}

// AnswerOf returns what a Sequel that Answers got.
func AnswerOf[R any](q *Sequel) (R, error) { return decodeAnswer[R](q.doc, q.answer) }

func (q *Sequel) keep(answer string) {
	if q != nil {
		q.answer = answer
	}
}
