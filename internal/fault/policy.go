package fault

import (
	"errors"
	"strings"

	"github.com/tabrein/tabrein/policy"
)

// FromPolicy words an error of package policy as a message and a hint.
func FromPolicy(code Code, field string, err error) *Error {
	e, ok := errors.AsType[*policy.Error](err)
	if !ok {
		return AsError(err, code)
	}
	return Errorf(code, "%s%s.", field, e.What).WithHint("%s%s.", strings.ToUpper(e.Fix[:1]), e.Fix[1:])
}
