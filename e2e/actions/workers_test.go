package actions_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestAReplyShowsWhatAWorkerOrADatabaseAnswers(t *testing.T) {
	t.Parallel()
	const worker = `<p id=out></p><script>const w = new Worker(URL.createObjectURL(new Blob([
		'onmessage = ({ data }) => data && setTimeout(() => postMessage(data), data.length * 20)'])));
		w.onmessage = e => out.append('Stored ' + e.data + '.')</script>`
	s := NewSite(t)
	runCases(t, s, Start(t), []pageCase{
		{name: "one answer", actions: []Obj{Click("Save")}, says: "Stored note.",
			html: `<button onclick="w.postMessage('note')">Save</button>` + worker},
		{name: "the last of two", actions: []Obj{Click("Save")}, says: "Stored attachment.",
			html: `<button onclick="w.postMessage('a'); w.postMessage('attachment')">Save</button>` + worker},
		{name: "no answer", actions: []Obj{Click("Save")}, lacks: "pending",
			html: `<button onclick="w.postMessage('')">Save</button>` + worker},
		{name: "a transaction", actions: []Obj{Click("Open"), {"type": "wait", "text": "Ready"}, Click("Save")}, says: "Stored 300",
			html: `<button onclick="start()">Open</button> <button onclick="save()">Save</button><p id=out></p><script>let db;
				const start = () => Object.assign(indexedDB.open('notes'), { onupgradeneeded: e => e.target.result.createObjectStore('all'),
					onsuccess: e => { db = e.target.result; out.textContent = 'Ready' } });
				const save = (store = db.transaction('all', 'readwrite').objectStore('all'), n = 1) =>
					store.put(n, n).onsuccess = () => n < 300 ? save(store, n + 1) : out.textContent = 'Stored ' + n</script>`},
	})
}
