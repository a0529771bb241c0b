package harness

import (
	"net/http"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
)

// Socket serves a WebSocket that sends what answer gives for each message.
func (s *Site) Socket(path string, answer func(message string) []string) {
	s.Mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		conn, _, _, err := ws.UpgradeHTTP(r, w)
		if err != nil {
			return
		}
		defer conn.Close()
		for {
			message, _, err := wsutil.ReadClientData(conn)
			if err != nil {
				return
			}
			for _, text := range answer(string(message)) {
				_ = wsutil.WriteServerText(conn, []byte(text))
			}
		}
	})
}
