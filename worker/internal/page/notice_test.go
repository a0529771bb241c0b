package page

import "testing"

func TestOnlyAnAcceptedNoticeClaimsRefs(t *testing.T) {
	b := &Browser{refs: refTable{next: 4}}
	doc := &Document{Frame: &Frame{tab: &Tab{browser: b}}, notice: `{"value":"seen","next":7}`}

	if said, told := PeekNotice[string](doc); said != "seen" || !told || b.refs.next != 4 || doc.lastRef != 0 {
		t.Errorf("a peek gave %q, and left the next ref at %d and the document's last at %d", said, b.refs.next, doc.lastRef)
	}
	if _, err := AcceptNotice[string](doc); err != nil || b.refs.next != 7 || doc.lastRef != 6 {
		t.Errorf("accepting gave %v, and left the next ref at %d and the document's last at %d", err, b.refs.next, doc.lastRef)
	}
}
