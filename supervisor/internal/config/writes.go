package config

import (
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
)

// maxAllowedWrites bounds the entries of allow_writes.
const maxAllowedWrites = 256

func (d *draft) narrowWrites(e entry) error {
	name, err := e.choice()
	if err != nil {
		return err
	}
	switch wanted, bound := writes.ModeOf(name), d.sources[e.key.name].place; {
	case !wanted.IsWiderThan(d.Writes):
		d.Writes = wanted
	case d.layer.discovered():
		d.warn("%s: Ignored %s: policy only narrows, and %s says %s.", e.where, wanted, bound, d.Writes)
	default:
		return fault.Errorf(fault.PolicyDenied, "%s is wider than %s, which is already set.", wanted, d.Writes).
			WithHint("Policy only narrows: change writes in %s.", bound)
	}
	return nil
}

func (e entry) writeRules() ([]string, error) {
	if len(e.list) > maxAllowedWrites {
		return nil, invalid("It has over %d entries.", maxAllowedWrites).WithHint("Join some with a glob.")
	}
	_, err := writes.ParseRules(e.list)
	return e.list, err
}
