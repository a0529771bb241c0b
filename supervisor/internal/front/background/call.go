package background

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tabrein/tabrein/artifacts"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// call runs a tool for a shell.
func (s *server) call(ctx context.Context, r request) (Reply, error) {
	if r.Flags != nil {
		if err := s.setFlags(r.Flags); err != nil {
			return Reply{}, err
		}
	}
	name, args := r.Call.Tool, r.Call.Args
	if strings.HasPrefix(name, "task_") && s.settings.Provider == nil {
		return Reply{}, invalid("Tasks need a model, and none is set.").WithHint("Pass --model NAME, or set provider.model.")
	}
	leave, err := s.env.enter(ctx, r.Variables)
	if err != nil {
		return Reply{}, err
	}
	defer leave()
	if r.Call.ReuseSession {
		args = withMember(args, "session_id", s.sessionToReuse())
	}
	released := s.catalog.Admit(name, args).Run(ctx, catalog.Options{Text: true, JSON: true})
	reply := Reply{Text: released.Text.String(), JSON: released.JSON.Bytes()}
	if released.Err != nil {
		reply.Detail = released.Err.Detail
	}
	if name != tools.Capture.Name && len(released.Images) > 0 {
		s.pictures.add(&reply, released.Images)
	}
	return reply, nil
}

// sessions names those that are open or opening. If they are not known, there may be some.
func (s *server) sessions() (names []string, known bool) {
	listed := s.catalog.Call(context.Background(), tools.List.Name, nil)
	for _, session := range tools.Decode[tools.ListResult](listed).Sessions {
		if session.State != "lost" {
			names = append(names, session.ID)
		}
	}
	return names, listed.Err == nil
}

// sessionToReuse never takes a task's.
func (s *server) sessionToReuse() string {
	open, _ := s.sessions()
	if own := slices.DeleteFunc(open, func(name string) bool { return strings.HasPrefix(name, "task-") }); len(own) == 1 {
		return own[0]
	}
	return "main"
}

// withMember adds to a compact JSON object, and leaves the rest of it as it is.
func withMember(object []byte, name string, value any) []byte {
	member, _ := json.Marshal(map[string]any{name: value})
	if len(object) <= len("{}") {
		return member
	}
	return slices.Concat(object[:len(object)-1], []byte(","), member[1:])
}

// pictures saves the images of replies, which a shell cannot show.
type pictures struct {
	stateDir    string
	maxDownload int64

	mu     sync.Mutex
	folder *artifacts.Folder // nil until the first
}

// add tells of a failure in the reply, since the call itself has run.
func (p *pictures) add(reply *Reply, images []tools.Image) {
	paths := []string{}
	for _, image := range images {
		path, err := p.save(image)
		if err != nil {
			reply.Text += "\nwarning: a picture was not saved: " + err.Error()
			reply.JSON = withMember(reply.JSON, "pictures_error", err.Error())
			break
		}
		paths, reply.Text = append(paths, path), reply.Text+"\npicture: "+path
	}
	reply.JSON = withMember(reply.JSON, "pictures", paths)
}

func (p *pictures) save(image tools.Image) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.folder == nil {
		store, err := artifacts.OpenSessions(p.stateDir, p.maxDownload)
		if err != nil {
			return "", err
		}
		p.folder = store.Folder("shell")
	}
	return p.folder.Write("capture-"+time.Now().UTC().Format("150405.000000")+"."+strings.TrimPrefix(image.MIME, "image/"), image.Data)
}

func (p *pictures) close() error {
	if p.folder == nil {
		return nil
	}
	return p.folder.Close()
}
