import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Scanner;

/**
 * Runs one command after another in this JVM. Each line of input names a folder, whose file `words`
 * holds a class and the arguments of its `main`. The answer is a line with the exit code.
 */
public class RunMains {
    public static void main(String[] unused) throws Exception {
        PrintStream answers = System.out;
        for (Scanner folders = new Scanner(System.in, "UTF-8"); folders.hasNextLine(); ) {
            Path folder = Path.of(folders.nextLine());
            String[] words = Files.readString(folder.resolve("words")).split("\0", -1);
            int code = 1;
            try (var out = new PrintStream(folder.resolve("stdout").toFile(), "UTF-8");
                    var err = new PrintStream(folder.resolve("stderr").toFile(), "UTF-8")) {
                System.setOut(out);
                System.setErr(err);
                try {
                    Object arguments = Arrays.copyOfRange(words, 1, words.length);
                    Class.forName(words[0]).getMethod("main", String[].class).invoke(null, arguments);
                    code = 0;
                } catch (ReflectiveOperationException | LinkageError error) {
                    err.println(error instanceof InvocationTargetException ? error.getCause() : error);
                }
            }
            answers.println(code);
        }
    }
}
