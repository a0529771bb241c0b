package watch_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/net/websocket"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// user has a folder of sockets, so that a watch sees only the servers of its own test.
type user struct {
	t       *testing.T
	sockets string
}

func newUser(t *testing.T) user { return user{t, "TABREIN_SOCKET_DIR=" + ShortTempDir(t)} }

func (u user) agent(flags ...string) *Client {
	u.t.Helper()
	return Start(u.t, append(flags, "env:"+u.sockets, Unhurried)...)
}

func (u user) command(args ...string) *exec.Cmd {
	cmd := exec.Command(Binary, args...)
	cmd.Dir, cmd.Env = u.t.TempDir(), append(os.Environ(), u.sockets)
	return cmd
}

type watch struct {
	url, origin, token string
	stop               func()
}

func (u user) watch() watch {
	u.t.Helper()
	return u.startWatch(nil, "watch", "--no-open")
}

func (u user) startWatch(env []string, args ...string) watch {
	u.t.Helper()
	cmd := u.command(args...)
	cmd.Env = append(cmd.Env, env...)
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		u.t.Fatal(err)
	}
	w := watch{stop: sync.OnceFunc(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if err := cmd.Wait(); err != nil {
			u.t.Errorf("tabrein watch ended with %v", err)
		}
	})}
	u.t.Cleanup(w.stop)
	line, _ := bufio.NewReader(out).ReadString('\n')
	w.url = strings.TrimSpace(line)
	if w.origin, w.token, _ = strings.Cut(w.url, "/?token="); w.token == "" {
		u.t.Fatalf("the first line is %q", line)
	}
	return w
}

// later makes a call that waits for the person, and returns what waits for its reply.
func later(c *Client, tool string, args Obj) func() Reply {
	t, replies := c.T, make(chan Reply, 1)
	go func() {
		reply, err := c.Try(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
		if err != nil {
			reply = Reply{T: t, Text: err.Error(), Failed: true}
		}
		replies <- reply
	}()
	return func() Reply { return <-replies }
}

// person has the page open in a browser of their own: another user's Tabrein, which the watch knows nothing of.
type person struct{ *Client }

func (w watch) person(t *testing.T) person {
	t.Helper()
	p := person{newUser(t).agent()}
	p.Open(w.url)
	return p
}

func (p person) do(actions ...Obj) {
	p.T.Helper()
	p.Must("tab_act", Obj{"actions": actions, "timeout_ms": 60000})
}

func (p person) sees(texts ...string) {
	p.T.Helper()
	for _, text := range texts {
		p.do(WaitForText(text))
	}
}

func (p person) evaluate(expression string) string {
	p.T.Helper()
	return strings.TrimSpace(p.Must("tab_evaluate", Obj{"expression": expression}).Text)
}

func (p person) until(condition string) {
	p.T.Helper()
	Eventually(p.T, condition, func() bool { return p.evaluate("Boolean("+condition+")") == "true" })
}

// colours is an expression for the colour in the middle of each picture: red, green, blue or white.
const colours = `[...document.querySelectorAll('canvas')].map(c => {
  const [r, g, b, a] = c.getContext('2d').getImageData(c.width / 2, c.height / 2, 1, 1).data.map(n => n > 127);
  return !a ? 'none' : r && g && b ? 'white' : r ? 'red' : g ? 'green' : 'blue';
}).join()`

// clickInPicture clicks a spot of the session's page, which is 1280 wide.
func (p person) clickInPicture(x, y int) Obj {
	p.T.Helper()
	p.until(`document.querySelector('.stage .caption')?.hidden`)
	var at [2]float64
	where := fmt.Sprintf(`(b => [b.x + %d * b.width / 1280, b.y + %d * b.width / 1280])`, x, y)
	if err := json.Unmarshal([]byte(p.evaluate(where+`(document.querySelector('canvas').getBoundingClientRect())`)), &at); err != nil {
		p.T.Fatal(err)
	}
	return Obj{"type": "click_xy", "x": at[0], "y": at[1]}
}

func keys(text string) (presses []Obj) {
	for _, char := range text {
		presses = append(presses, Press(string(char)))
	}
	return presses
}

// line speaks as the page does, for what needs no browser to show.
type line struct {
	t      *testing.T
	socket *websocket.Conn

	mu       sync.Mutex
	lastCall int
	answers  map[int]message
	subjects []string
	topics   map[string]string // the latest value, by subject and topic
}

type message struct {
	Subject, Topic string
	Call           int
	Value          json.RawMessage
	Error          struct{ Code, Message string }
}

func (w watch) socket() string {
	return "ws" + strings.TrimPrefix(w.origin, "http") + "/" + w.token + "/socket"
}

func (w watch) dial(t *testing.T) *websocket.Conn {
	t.Helper()
	socket, err := websocket.Dial(w.socket(), "", w.origin)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = socket.Close() })
	return socket
}

func (w watch) line(t *testing.T) *line {
	t.Helper()
	l := &line{t: t, socket: w.dial(t), answers: map[int]message{}, topics: map[string]string{}}
	go func() {
		for m := (message{}); websocket.JSON.Receive(l.socket, &m) == nil; m = (message{}) {
			l.mu.Lock()
			l.answers[m.Call], l.topics[m.Subject+" "+m.Topic] = m, string(m.Value)
			if m.Topic == "about" {
				l.subjects = append(l.subjects, m.Subject)
			}
			l.mu.Unlock()
		}
	}()
	return l
}

func (l *line) until(what string, holds func() bool) {
	l.t.Helper()
	Eventually(l.t, what, func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return holds()
	})
}

// seat is one session, as a line has it.
type seat struct {
	*line
	subject string
}

// next waits for a session that it has not given yet.
func (l *line) next() (s seat) {
	l.t.Helper()
	l.until("a session is shown", func() bool {
		if len(l.subjects) > 0 {
			s, l.subjects = seat{l, l.subjects[0]}, l.subjects[1:]
		}
		return s.line != nil
	})
	return s
}

func (s seat) shows(topic, part string) {
	s.t.Helper()
	s.until(topic+" has "+part, func() bool { return strings.Contains(s.topics[s.subject+" "+topic], part) })
}

func (s seat) try(do string, args any) (answer message) {
	s.t.Helper()
	s.lastCall++
	if err := json.NewEncoder(s.socket).Encode(Obj{"call": s.lastCall, "subject": s.subject, "do": do, "args": args}); err != nil {
		s.t.Fatal(err)
	}
	s.until(do+" is answered", func() bool {
		answer = s.answers[s.lastCall]
		return answer.Call != 0
	})
	return answer
}

func (s seat) must(do string, args any) {
	s.t.Helper()
	s.fails(do, args, "")
}

func (s seat) fails(do string, args any, code string) {
	s.t.Helper()
	if got := s.try(do, args).Error; got.Code != code {
		s.t.Fatalf("%s gave %v, want %q", do, got, code)
	}
}

// input types again what a busy page was not given, as a person does.
func (s seat) input(inputs ...Obj) {
	s.t.Helper()
	for _, in := range inputs {
		Eventually(s.t, "the page takes input", func() bool {
			got := s.try("input", []Obj{in}).Error
			if got.Code != "" && !strings.Contains(got.Message, "does not answer") {
				s.t.Fatalf("%v gave %v", in, got)
			}
			return got.Code == ""
		})
	}
}

// click waits for a picture first, as a person does. A page takes no click before it has been drawn.
func (s seat) click(x, y int) {
	s.t.Helper()
	s.must("frame", Obj{})
	s.input(Obj{"type": "down", "x": x, "y": y, "button": "left", "buttons": 1, "clicks": 1},
		Obj{"type": "up", "x": x, "y": y, "button": "left", "clicks": 1})
}

func input(kind, text string) Obj { return Obj{"type": kind, "text": text} }

// rows puts the page's nth child at y = 50n to 50n + 40, and x = 0 to 300.
const rows = `<style>body, form { margin: 0 } :is(body, form) > :not(form, style, script) { display: block; box-sizing: border-box;
  width: 300px; height: 40px; margin: 0 0 10px; border-width: 0 }</style>`

func awaitSeen(s *Site, want string) {
	s.T.Helper()
	var seen []string
	Eventually(s.T, "the server has seen "+want, func() bool {
		seen = append(seen, s.Take()...)
		return len(seen) > 0 && seen[len(seen)-1] == want
	})
}

// readLog is for an agent with --log debug.log.
func readLog(c *Client) string {
	log, _ := os.ReadFile(filepath.Join(c.Dir, "debug.log"))
	return string(log)
}
