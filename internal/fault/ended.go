package fault

// CallCancelled is the error of a call whose caller gave up before it had any effect.
func CallCancelled() *Error {
	return Errorf(Cancelled, "The call was cancelled.").WithHint("Call again if it is still wanted.")
}

// ShuttingDown is the error of a call that Tabrein's own end cut short.
func ShuttingDown() *Error {
	return Errorf(SessionClosed, "Tabrein is shutting down.").WithHint("Start it again, and open a new session.")
}
