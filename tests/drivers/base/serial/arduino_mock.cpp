// As much of the Arduino API as the example sketch uses. It runs the sketch for 100 ms.
// Arguments: the readings of A0 to A3, and the one pin that is grounded.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

enum { LOW = 0, HIGH = 1, INPUT_PULLUP = 2, A0 = 14, A1, A2, A3 };
#define constrain(value, low, high) ((value) < (low) ? (low) : (value) > (high) ? (high) : (value))

static char **arguments;
static unsigned long mockUs;
static bool isPulledUp[32];

struct {
  long baud;
  void begin(long rate) { baud = rate; }
  void write(uint8_t byte) { putchar(baud == 115200 ? byte : '?'); }
} Serial;

unsigned long micros() { return mockUs; }
void pinMode(uint8_t pin, uint8_t mode) { isPulledUp[pin] = mode == INPUT_PULLUP; }
int analogRead(uint8_t pin) { return atoi(arguments[1 + pin - A0]); }
int digitalRead(uint8_t pin) { return isPulledUp[pin] && pin != atoi(arguments[5]) ? HIGH : LOW; }

#include "serial_pedals.ino"

int main(int, char **given) {
  arguments = given;
  setup();
  for (; mockUs < 100000; mockUs += 100) loop();
}
