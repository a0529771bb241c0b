package cdp

import (
	"errors"
	"io"
	"strings"
	"testing"
)

type sink struct{ strings.Builder }

func (*sink) Close() error { return nil }

func TestPipeDiscardsAnOversizedMessageAndCarriesOn(t *testing.T) {
	const limit = 3 * readBuffer
	sized := func(start string, size int) string { return start + strings.Repeat("x", size-len(start)) }
	fits := sized(`{"id":1,`, limit)
	stream := strings.Join([]string{fits, sized(`{"id":2,`, limit+1), sized(`{"method":`, 2*limit), "next", "cut"}, "\x00")
	p := newPipe(io.NopCloser(strings.NewReader(stream)), &sink{}, limit)

	wantMessage(t, p, fits)
	raw, err := p.Read()
	check(t, err)
	m, _ := parse(raw)
	if refused, ok := errors.AsType[*Error](m.reply.Err); !ok || m.id != 2 || refused.Code != CodeTooLarge {
		t.Errorf("got %.200s", raw)
	}
	wantMessage(t, p, "next")
	if _, err := p.Read(); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("an unfinished message gave %v", err)
	}
}

func TestPipeRefusesNUL(t *testing.T) {
	var out sink
	p := NewPipe(io.NopCloser(strings.NewReader("")), &out)
	refused := p.Write([]byte("a"), []byte("b\x00c"))
	check(t, p.Write([]byte("a"), nil, []byte("b")))
	if !errors.Is(refused, errNUL) || out.String() != "ab\x00" {
		t.Errorf("got %v, and wrote %q", refused, out.String())
	}
}
