// A SoapySDR module with one radio, whose channels play files of CS16. The quirks of channel 0 are the radio's.
#include <SoapySDR/Device.hpp>
#include <SoapySDR/Registry.hpp>
#include <stdexcept>

#include "player.h"

namespace {

using Players = std::vector<player>;
const long frame = 4;

class StandIn : public SoapySDR::Device {
	double rate = 1e6, frequency = 100e6;
	const bool stamped = !quirk(0, "Unstamped");

public:
	~StandIn() { note(0, "close"); }
	size_t getNumChannels(int direction) const override { return direction == SOAPY_SDR_RX ? radio_count() : 0; }
	double getSampleRate(int, size_t) const override { return rate; }
	double getFrequency(int, size_t) const override { return frequency; }
	bool hasFrequencyCorrection(int, size_t) const override { return true; }
	void setSampleRate(int, size_t k, double hz) override { note(k, "rate %.0f", rate = std::min(hz, 10e6)); }
	void setFrequencyCorrection(int, size_t k, double ppm) override { note(k, "ppm %g", ppm); }
	void setGainMode(int, size_t k, bool on) override { note(k, "agc %d", on); }
	void setGain(int, size_t k, double dB) override { note(k, "gain %g", dB); }
	std::string readSetting(const std::string &key) const override { return key == "biasT_ctrl" ? "false" : ""; }
	void writeSetting(const std::string &key, const std::string &value) override { note(0, "%s %s", key.c_str(), value.c_str()); }

	void setFrequency(int, size_t k, double hz, const SoapySDR::Kwargs &) override {
		if (hz > 6e9) throw std::runtime_error("out of\nrange");
		note(k, "tune %.0f", frequency = hz);
	}

	std::string getNativeStreamFormat(int, size_t, double &fullScale) const override {
		fullScale = 32767;
		return "CS16";
	}

	SoapySDR::Stream *setupStream(int, const std::string &format, const std::vector<size_t> &channels, const SoapySDR::Kwargs &) override {
		if (format != "CS16" || (channels.size() > 1 && quirk(0, "StreamEach"))) throw std::runtime_error("no such stream");
		auto *players = new Players(channels.size());
		for (size_t k = 0; k < channels.size(); k++) player_start(&(*players)[k], channels[k], frame, rate);
		return (SoapySDR::Stream *)players;
	}

	int activateStream(SoapySDR::Stream *, int flags, long long, size_t) override {
		if (quirk(0, "TimedStart") && !(flags & SOAPY_SDR_HAS_TIME)) throw std::runtime_error("needs a time");
		return note(0, "start");
	}

	void closeStream(SoapySDR::Stream *stream) override {
		for (player &p : *(Players *)stream) free(p.samples);
		delete (Players *)stream;
	}

	int readStream(SoapySDR::Stream *stream, void *const *buffers, size_t frames, int &flags, long long &ns, long micros) override {
		Players &players = *(Players *)stream;
		player &first = players[0];
		if (player_overruns(&first)) return SOAPY_SDR_OVERFLOW;
		if (player_reached(&first, &first.stall_at)) {
			first.began += STALL_SECONDS;
			usleep(micros);
			return SOAPY_SDR_TIMEOUT;
		}
		if (player_reached(&first, &first.short_at)) frames = std::min<size_t>(frames, SHORT_BYTES / frame);
		if (stamped) {
			flags = SOAPY_SDR_HAS_TIME;
			ns = first.position / first.bytes_per_second * 1e9;
		}
		const long position = first.position;
		for (size_t k = 0; k < players.size(); k++) {
			players[k].position = position;
			if (!player_read(&players[k], (unsigned char *)buffers[k], frames * frame)) return SOAPY_SDR_STREAM_ERROR;
		}
		return frames;
	}
};

SoapySDR::KwargsList find(const SoapySDR::Kwargs &) {
	char serial[64];
	if (!radio_count()) return {};
	return {{{"label", "Stand-in"}, {"serial", quirk_text(0, "Serial", serial)}}};
}

SoapySDR::Device *make(const SoapySDR::Kwargs &) {
	if (!radio_count()) throw std::runtime_error("no match");
	if (quirk(0, "Busy")) throw std::runtime_error("in use");
	return new StandIn;
}

SoapySDR::Registry registry("standin", find, make, SOAPY_SDR_ABI_VERSION);

} // namespace
