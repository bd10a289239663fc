package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/stream"
	"github.com/unmix-sdr/unmix/stream/sink/port"
)

// portFlags say on which ports the lanes are served.
type portFlags struct{ rtlTCP, zmq string }

func (f *portFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.rtlTCP, "rtl-tcp", "", "serve each lane as an rtl_tcp dongle, on the ports from `[HOST:]PORT` up")
	cmd.Flags().StringVar(&f.zmq, "zmq", "", "serve each lane to GNU Radio by ZeroMQ, on the ports from `[HOST:]PORT` up")
}

// openPorts are those of each protocol.
type openPorts []*port.Ports

// open starts the servers. The radio follows an rtl_tcp client's dial, unless the lanes go anywhere else too.
func (f *portFlags) open(cmd *cobra.Command, receiver *stream.Receiver, written bool) (all openPorts, err error) {
	first, follow := receiver.Runner(), receiver.Follow
	if written || f.zmq != "" {
		follow = nil
	}
	for _, protocol := range []struct {
		flag, name, address string
		open                func() (*port.Ports, error)
	}{
		{"--rtl-tcp", "rtl_tcp", f.rtlTCP, func() (*port.Ports, error) { return port.RTLTCP(f.rtlTCP, first.Lanes(), first.Info(), follow) }},
		{"--zmq", "ZeroMQ", f.zmq, func() (*port.Ports, error) { return port.ZMQ(f.zmq, first.Lanes(), first.Info()) }},
	} {
		if protocol.address == "" {
			continue
		}
		ports, err := protocol.open()
		if err != nil {
			all.close()
			return nil, fmt.Errorf("%s: %w", protocol.flag, err)
		}
		all = append(all, ports)
		for lane, address := range ports.Addresses() {
			say(cmd, "Lane %d is served by %s at %s", lane+1, protocol.name, address)
		}
		if !ports.Addresses()[0].IP.IsLoopback() {
			say(cmd, "%s has no password: anyone who can reach these ports can use them.", protocol.name)
		}
	}
	return all, nil
}

// sinks returns those of one take.
func (all openPorts) sinks(p stream.Runner) (sinks []stream.Sink) {
	for _, ports := range all {
		sinks = append(sinks, ports.Sink(p.Info()))
	}
	return sinks
}

func (all openPorts) close() {
	for _, ports := range all {
		ports.Close()
	}
}
