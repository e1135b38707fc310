// Pedals, a handbrake and a shifter for rig, in line protocol 1 (see docs/serial.md).
// Edit the two tables to match your wiring. Remove what you have not wired: a free pin floats.

struct Axis {
  char letter;
  uint8_t pin;
};

// T throttle, B brake, C clutch, H handbrake; X and Y for an analogue shifter.
const Axis AXES[] = {{'T', A0}, {'B', A1}, {'C', A2}, {'H', A3}};
// Switches between a pin and ground: buttons 1, 2, 3 and so on.
const uint8_t BUTTON_PINS[] = {2, 3, 4, 5, 6, 7, 8};

const long ANALOG_MAXIMUM = 1023;      // 4095 where analogRead gives 12 bits, as on an ESP32
const unsigned long PERIOD_US = 8000;  // the longest line here takes 5.9 ms at 115200 baud

uint32_t crc;
unsigned long lastLineUs;

// Sends one character and adds it to the CRC-32.
void sendCharacter(char character) {
  Serial.write(character);
  crc ^= (uint8_t)character;
  for (uint8_t bit = 0; bit < 8; bit++) {
    crc = (crc & 1) ? (crc >> 1) ^ 0xEDB88320UL : crc >> 1;
  }
}

void sendText(const char *text) {
  while (*text) sendCharacter(*text++);
}

void sendNumber(long number) {
  if (number >= 10) sendNumber(number / 10);
  sendCharacter('0' + number % 10);
}

// For a load cell, call this with its reading and its own maximum.
void sendAxis(char letter, long value, long maximum) {
  sendCharacter(' ');
  sendCharacter(letter);
  sendCharacter('=');
  sendNumber(constrain(value, 0L, maximum));
  sendCharacter('/');
  sendNumber(maximum);
}

void endLine() {
  const uint32_t checksum = ~crc;
  Serial.write('*');
  for (int8_t shift = 28; shift >= 0; shift -= 4) {
    Serial.write("0123456789ABCDEF"[(checksum >> shift) & 15]);
  }
  Serial.write('\n');
}

void setup() {
  Serial.begin(115200);
  for (uint8_t pin : BUTTON_PINS) pinMode(pin, INPUT_PULLUP);
}

void loop() {
  const unsigned long nowUs = micros();
  if (nowUs - lastLineUs < PERIOD_US) return;
  lastLineUs = nowUs;

  crc = 0xFFFFFFFFUL;
  sendText("RIG1");
  for (const Axis &axis : AXES) sendAxis(axis.letter, analogRead(axis.pin), ANALOG_MAXIMUM);
  sendText(" K=");
  for (uint8_t pin : BUTTON_PINS) sendCharacter(digitalRead(pin) == LOW ? '1' : '0');
  endLine();
}
