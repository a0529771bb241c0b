package tools

import (
	"context"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/history"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type openArgs struct {
	URL  string `json:"url" max:"16384"`
	File string `json:"file" max:"4096" doc:"local HTML"`
	inSession
	Goal           string             `json:"goal" max:"100000" doc:"for its history"`
	Viewport       *protocol.Viewport `json:"viewport"`
	Device         string             `json:"device" max:"100" doc:"iPhone 15, iPad…"`
	ColorScheme    string             `json:"color_scheme" enum:"light,dark"`
	AllowedOrigins []string           `json:"allowed_origins"`
	Writes         string             `json:"writes" enum:"allow,ask,deny"`
	Dialogs        string             `json:"dialogs" enum:"ask,accept,dismiss"`
	StorageState   string             `json:"storage_state" max:"4096" doc:"from tab_state"`
	Profile        string             `json:"profile" doc:"a name; keeps sign-ins"`
	Browser        string             `json:"browser" max:"100" doc:"from tab_list"`
	CurrentTab     bool               `json:"current_tab" schema:"hidden"`
}

// Validate refuses two pages at once.
func (a *openArgs) Validate() error {
	if a.File != "" && (a.URL != "" || a.CurrentTab) {
		return fault.Errorf(fault.InvalidArgument, "file takes the place of url.").WithHint("Give one of them.")
	}
	return nil
}

// Open is tab_open.
var Open = defineJob(Spec{
	Name: "tab_open", Effect: Browses, Core: true, FreshRoots: true,
	Summary:    "Open an isolated browser session; returns a snapshot. session_id is needed only if several are open.",
	See:        []string{"snapshots.md", "profiles.md", "attach.md"},
	Positional: []string{"url"},
	Shell: Help{
		Usage: "[URL]", Short: "Open a session at an address, or send the open one there", PathArgs: []string{"storage_state", "file"},
		Examples: []string{
			"open localhost:3000", "open app.example.com --allow-origin https://app.example.com",
			"open localhost:3000 --session phone --device 'Pixel 8'", "open localhost:3000 --viewport 800x600", "open --file report.html",
		},
	},
}, func(h Host, in openArgs) (_ Job, err error) {
	setup := session.Setup{
		Viewport: in.Viewport, ColorScheme: in.ColorScheme, Dialogs: in.Dialogs, DeviceName: in.Device, Writes: in.Writes,
		StorageState: in.StorageState, Profile: in.Profile, Browser: in.Browser, CurrentTab: in.CurrentTab, File: in.File,
		Observer: &companion{models: newModels(h.Pool), start: history.Start{Via: h.Via, Goal: in.Goal}},
	}
	if setup.AllowedOrigins, err = config.ParseAllowedOrigins(in.AllowedOrigins); err != nil {
		return Job{}, err
	}
	if setup.Device, err = findDevice(in.Device); err != nil {
		return Job{}, err
	}
	turn, err := h.Pool.Queue(in.SessionID, session.Open)
	if err != nil {
		return Job{}, err
	}
	return Job{Turns: []*session.Turn{turn}, Run: func(ctx context.Context) (Result, error) {
		if s := turn.Used(); s != nil {
			History(s).SetGoal(in.Goal)
		}
		page, err := turn.Open(ctx, setup, in.URL)
		if s, closed := turn.Session(); closed == nil && err == nil && in.File != "" {
			companionOf(s).LeaveOut("a local file, whose address ends with the session; serve its folder, and replay with --base-url")
		}
		return snapshotResult{page}, err
	}}, nil
})
