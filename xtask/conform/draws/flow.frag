// Switches and arrays as values, which ESSL 1.00 lacks. Every pixel is (0, 1, 0, 0.5), and a wrong one has its check's number as red.
#version 450
layout(location = 1) in float opacity;
layout(location = 0) out vec4 pixel;
layout(constant_id = 3) const int LENGTH = 3;
struct Bag { float items[2]; int count; };
float table[3] = float[3](1.0, 2.0, 4.0);
int choose(int selector) {
    int sum = 0;
    switch (selector) {
    case 1: sum += 1;
    default: sum += 10;
    case 2: case 3: sum += 100; break;
    case 4: if (sum == 0) break; sum = 7;
    }
    return sum;
}
float total(float values[3]) { values[0] += values[1]; return values[0] + values[2]; }
int number = 0, failed = 0;
void check(bool holds) { number++; if (!holds && failed == 0) failed = number; }
void main() {
    // No compiler knows that this is 1.
    float one = 2.0 * opacity;
    int i = int(one + 0.5);
    check(choose(i) == 111 && choose(3 * i) == 100 && choose(4 * i) == 0 && choose(9 * i) == 110);
    const float weights[3] = float[3](3.0, 5.0, 7.0);
    check(weights[i] == 5.0 && total(table) == 7.0 && table[0] == 1.0);
    Bag bag = Bag(float[2](8.0, 9.0), i), copy = bag;
    bag.items[i] = 0.0;
    check(copy.items[i] == 9.0 && copy.count == 1);
    float sized[LENGTH + 1];
    for (int at = 0; at <= LENGTH; at++) sized[at] = float(at);
    check(sized[3 * i] == 3.0 && -LENGTH % 2 == 1);
    pixel = vec4(float(failed) / 255.0, 1.0, 0.0, opacity);
}
