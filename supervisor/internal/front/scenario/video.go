package scenario

import (
	"cmp"
	"context"
	"os"

	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// startVideo begins once the page is open. A video that cannot be had fails no scenario.
func (p *player) startVideo(ctx context.Context) {
	if p.Video {
		p.noVideo = p.videoCall(ctx, tools.Video, `{"action": "start"}`).Err
	}
}

func (p *player) endVideo(ctx context.Context, keep bool) {
	if !p.Video {
		return
	}
	if !keep {
		p.videoCall(ctx, tools.DropVideo, "{}")
		return
	}
	if opening := p.outcome.Prepare[len(p.outcome.Prepare)-1]; opening.Error != nil {
		p.outcome.Video.Missing = "The page did not open."
		return
	}
	stopped := p.videoCall(ctx, tools.Video, `{"action": "stop"}`)
	if failure := cmp.Or(p.noVideo, stopped.Err); failure != nil {
		p.outcome.Video.Missing = failure.Message
		return
	}
	p.outcome.Video.Path = tools.Decode[tools.VideoResult](stopped).Path
	if p.Pictures != nil {
		if mp4, err := os.ReadFile(p.outcome.Video.Path); err == nil {
			p.outcome.Video.Copy = p.Pictures.Add(mp4, false)
		}
	}
}

func (p *player) videoCall(ctx context.Context, tool tools.Definition, args string) tools.Reply {
	return p.await(ctx, p.session.AdmitTool(tool, []byte(args)).WithoutHistory())
}
