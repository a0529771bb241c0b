package journal

import "testing"

func TestADocumentThatIsReplacedAsItLoadsIsNotAwaited(t *testing.T) {
	r := newRig(t)
	for _, id := range []string{"stopped", "shown", "next"} {
		request := start(id, "Document", "http://app.test/"+id)
		request["frameId"], request["loaderId"] = "inner", id
		r.send("Network.requestWillBeSent", request)
	}
	r.send("Page.frameNavigated", object{"frame": object{"id": "inner", "loaderId": "shown"}})
	r.finish("shown")
	want(t, r.pending(), true)
	r.finish("next")
	want(t, r.pending(), false)
}
