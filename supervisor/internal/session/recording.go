package session

type recording struct{}

func (s *Session) recordNavigation(string) {}
