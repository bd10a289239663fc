package web

import (
	"time"

	"golang.org/x/sys/windows"
)

func processorTime() time.Duration {
	var born, ended, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &born, &ended, &kernel, &user) // fails only for bad arguments
	return time.Duration(kernel.Nanoseconds() + user.Nanoseconds() - 2*new(windows.Filetime).Nanoseconds())
}
