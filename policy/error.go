package policy

// Error says what is wrong with an address or a list of origins, and how to fix it. Neither part is a whole sentence.
type Error struct{ What, Fix string }

func (e *Error) Error() string { return e.What + "; " + e.Fix }

func (e *Error) after(subject string) error { return &Error{subject + ": " + e.What, e.Fix} }
