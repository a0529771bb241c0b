package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDialogsAreReportedAtOnce(t *testing.T) {
	t.Parallel()
	s, c, r := show(t, `<script>alert('Welcome')</script><button onclick="saw(out.textContent = confirm('Sure?'))">Now</button>
		<button onclick="setTimeout(() => saw(confirm('Later?')))">Timer</button><button onclick="saw(prompt('Name?', 'x'))">Ask</button><p id=out></p>`, "--timeout-ms", "60000")
	r.has(`alert "Welcome"`)
	c.act(click("Now"), click("Timer")).fails("DIALOG_OPEN").has("Sure?", "1 skipped", "mutation done")
	c.call("tab_snapshot", nil).fails("DIALOG_OPEN")
	c.must("tab_dialog", obj{"action": "accept"}).has("+ true")
	c.act(click("Timer")).fails("DIALOG_OPEN").has("Later?")
	c.must("tab_dialog", obj{"action": "dismiss"})
	c.must("tab_dialog", obj{"action": "accept", "prompt_text": "Ada"})
	c.act(click("Ask")).ok().has(`prompt "Name?" accepted`)
	s.saw("true", "false", "Ada")

	for answer, want := range map[string]string{"accept": "true", "dismiss": "false"} {
		c.must("tab_open", obj{"session_id": answer, "url": s.URL + "/p1", "dialogs": answer})
		c.must("tab_act", obj{"session_id": answer, "actions": []obj{click("Now")}})
		s.saw(want)
	}
}

func TestBeforeUnloadIsAcceptedOnlyWhenTheCallerAskedToLeave(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<title>Draft</title><a href=/away>Leave</a><script>onbeforeunload = e => e.preventDefault()</script>`)
	away := s.at("/away", `<title>Away</title>`)
	c.act(click("Leave")).fails("DIALOG_OPEN")
	c.must("tab_dialog", obj{"action": "dismiss"})
	c.must("tab_snapshot", nil).has("Draft | ")
	c.must("tab_navigate", obj{"url": away}).has("Away | ", "beforeunload")
	c.must("tab_navigate", obj{"action": "back"})
	c.act(click("Leave")).fails("DIALOG_OPEN")
	c.must("tab_dialog", obj{"action": "accept"}).has("Away | ")
}

const opensPopups = `<title>Opener</title><a href=/popup target=_blank>Link</a> <button onclick="window.open('/popup')">Script</button><button onclick="saw('opener')">Act</button>`
const popupPage = `<title>Popup</title><button onclick="saw('popup')">Act</button><button onclick="window.close()">Done</button>`

func TestAPopupIsReportedAndNotSwitchedTo(t *testing.T) {
	t.Parallel()
	s, c, r := show(t, opensPopups)
	s.at("/popup", popupPage)
	c.act(click("Link"), click("Act")).ok().has("popup: t2 /popup")
	s.saw("opener")
	c.must("tab_tabs", obj{"action": "wait_popup"}).has("t2")
	c.must("tab_tabs", obj{"action": "switch", "tab_id": "t2"}).has("Popup | ")
	c.act(clickRef(r.ref("Act"))).fails("STALE_REFERENCE").has("tab t1")
	c.act(click("Act")).ok()
	s.saw("popup")
	c.must("tab_tabs", obj{"query": "opener"}).has("t1").lacks("Popup")
	c.must("tab_tabs", obj{"action": "close"}).has("Opener | ")
	c.must("tab_tabs", obj{"action": "new", "url": s.URL + "/popup"}).has("t3", "button: Done")
	c.call("tab_tabs", obj{"action": "switch", "tab_id": "t2"}).fails("TAB_NOT_FOUND")
	c.must("tab_tabs", obj{"action": "close", "tab_id": "t1"})
	c.must("tab_tabs", obj{"action": "close"})
	c.must("tab_list", nil).lacks("session main: open")
}

func TestASinglePopupIsFollowedUnderThatPolicy(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, opensPopups, "--popup-policy", "follow-single")
	s.at("/popup", popupPage)
	c.act(click("Script"), click("Act")).has("1 skipped", "replan_required", "Popup | ")
	s.saw()
	c.act(click("Act"), click("Done")).ok().has("tab closed: t2", "Opener | ")
	s.saw("popup")
}

func TestUploadThroughAnInputOrADropZonesButton(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<form method=post action=/upload enctype=multipart/form-data><input type=file name=f aria-label=Papers multiple onchange="saw(files.length)"><button>Send</button></form>
		<div style="cursor:pointer" onclick="const f = Object.assign(document.createElement('input'), {type: 'file', onchange: async () => saw(await f.files[0].text())}); f.click()">Drop files here</div>
		<button>Inert</button>`)
	s.mux.HandleFunc("/upload", func(_ http.ResponseWriter, r *http.Request) {
		file, header, err := r.FormFile("f")
		if err == nil {
			content, _ := io.ReadAll(file)
			s.note(header.Filename + "=" + string(content))
		}
	})
	c.putFile("my note.txt", "hello")
	upload := func(target string, files ...string) obj {
		return obj{"type": "upload", "target": target, "files": append([]string{}, files...)}
	}
	c.act(upload("Drop files*", "my note.txt")).ok()
	eventually(t, "the page has read the file", func() bool { return strings.Join(s.take(), "") == "hello" })
	c.act(upload("Inert", "my note.txt")).fails("ACTION_FAILED")
	c.act(click("Drop files*")).ok().has("file chooser:")
	c.act(upload("Papers", "my note.txt"), upload("Papers"), with(upload("Papers", "my note.txt"), "type", "upload_chooser"), click("Send")).ok()
	s.saw("1", "0", "1", "my note.txt=hello")
}

func TestACompletedDownloadOutlivesItsSessionAndAPendingOneIsCancelled(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<a href=/endless>Endless</a> <a href=/big>Big</a> <button onclick="Object.assign(document.createElement('a'),
		{href: window.URL.createObjectURL(new Blob(['a,b'])), download: 'orders.csv'}).click()">Export</button>`, "--max-download-bytes", "100000")
	attachment := func(size int) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Disposition", "attachment; filename=data.bin")
			fmt.Fprint(w, strings.Repeat("x", size))
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
			s.note("ended " + r.URL.Path)
		}
	}
	s.mux.Handle("/endless", attachment(5000))
	s.mux.Handle("/big", attachment(500_000))

	path := c.act(click("Export")).ok().match(`download: \w+ completed (/\S+orders\.csv)`)
	c.act(click("Big")).ok().has("too_large")
	eventually(t, "the big download is cut off", func() bool { return len(s.take()) == 1 })
	id := c.act(click("Endless")).ok().match(`download: (\w+) in_progress`)
	c.call("tab_downloads", obj{"download_id": id, "timeout_ms": 50}).lacks(c.state)
	c.must("tab_downloads", nil).has(path)
	c.must("tab_close", nil)
	eventually(t, "the pending download is cancelled", func() bool { return len(s.take()) == 1 })

	if content, err := os.ReadFile(path); err != nil || string(content) != "a,b" {
		t.Errorf("the download holds %q, %v", content, err)
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("the downloads folder holds %v, want only the completed file", files)
	}
}
